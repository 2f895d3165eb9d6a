select payroll.member_id, home, grade from {{ ref('payroll') }} as payroll join {{ ref('grades') }} using (member_id)
