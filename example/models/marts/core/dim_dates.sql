with days as (
    select cast({{ dbt.dateadd('day', 'n', "cast('2025-01-01' as date)") }} as date) as date_day
    from ({{ whole_numbers(365) }}) as numbers
)

select
    date_day,
    cast({{ dbt.date_trunc('month', 'date_day') }} as date) as month_start
from days
