select * from {{ ref('대출_현황') }} -- </pre><img src=x onerror="window.ran=1">
