select '<img src=x onerror=alert(1)>' || region as "<img src=x onerror=alert(2)> '&""#", 1 as "__proto__"
from {{ ref('regions') }}
