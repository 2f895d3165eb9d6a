models:
  - name: index
    description: |
      <script>window.ran=1</script> <img src=x onerror="window.ran=1"> [click](javascript:window.ran=1)
      <a href="JaVaScRiPt:window.ran=1" title='"><img src=x onerror=window.ran=1>'>here</a>
      <svg onload="window.ran=1"></svg> <div style="position:fixed" id="main" class="top">styled</div>
      <iframe src="https://example.com"></iframe> <form action="https://example.com"><input name="q"></form>
    config:
      tags: ["<b onmouseover=window.ran=1>", "Daily", "daily", "../../up"]
      meta: {owner: '"><script>window.ran=1</script>', "<i>key</i>": "<img src=x onerror=window.ran=1>"}
