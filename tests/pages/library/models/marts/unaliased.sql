select '{{ env_var("LIBRARY_MACRO") }}', '{{ var("branch_code") }}' as code
