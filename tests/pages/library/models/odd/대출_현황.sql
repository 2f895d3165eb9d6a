select 1 as "상태", '</code></pre><script>window.ran=1</script>' as "<img src=x onerror=window.ran=1>", 2 as "a b", 3 as "a-b"
