# Reports what a pull request changes and what that affects. It needs no warehouse.
name: Review the catalog

on:
  pull_request:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: sitegen-review-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      # The checkout is the pull request merged into its base, so the base is its first parent.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
@@install@@
      - name: Compare with the base
        working-directory: @@project@@
        run: sitegen docs diff --base HEAD^1 --format markdown --fail-on breaking > "$RUNNER_TEMP/report.md"
      - name: Post the report
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          # A pull request from a fork gets a token that cannot comment.
          CAN_COMMENT: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
        run: |
          report="$RUNNER_TEMP/report.md"
          [ -s "$report" ] || exit 0
          cat "$report" >> "$GITHUB_STEP_SUMMARY"
          [ "$CAN_COMMENT" = true ] || exit 0
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.type == "Bot" and (.body | startswith("<!-- sitegen docs diff -->"))) | .id'
          earlier=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$report"
          else
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$report"
          fi
      - name: Check the documentation
        if: ${{ !cancelled() }}
        working-directory: @@project@@
        run: sitegen docs check
