select 1 as no_node where false
