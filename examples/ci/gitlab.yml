# Add to .gitlab-ci.yml, and set SUITE and tags. The runner needs bench-run, bench-report and curl on its PATH.
# Two masked variables hold project access tokens: BENCH_COMMENT_TOKEN (Reporter, scope api), without which there is
# no comment, and the protected BENCH_PUSH_TOKEN (Developer, scope write_repository).
.benchmarks:
  tags: [benchmarks]
  variables:
    SUITE: benchmarks
    GIT_DEPTH: "0"
  before_script:
    # Outside the checkout, which is wiped, since it holds the anchors and the build cache.
    - data="$HOME/.cache/plumbline/$CI_PROJECT_PATH"
    - remote="$CI_SERVER_PROTOCOL://ci:${BENCH_PUSH_TOKEN:-}@$CI_SERVER_FQDN/$CI_PROJECT_PATH.git"

benchmarks-merge-request:
  extends: .benchmarks
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - git fetch origin "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - >-
      bench-run compare "$SUITE" --merge-base FETCH_HEAD --data "$data"
      --markdown bench.md --html bench.html --junit bench.xml
  after_script:
    - |
      if [ -f bench.md ] && [ -n "${BENCH_COMMENT_TOKEN:-}" ]; then
        curl --silent --show-error --fail --output /dev/null --header "PRIVATE-TOKEN: $BENCH_COMMENT_TOKEN" \
          --data-urlencode body@bench.md \
          "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      fi
  artifacts:
    when: always
    expose_as: Benchmarks
    paths: [bench.html]
    reports:
      junit: bench.xml

benchmarks-main:
  extends: .benchmarks
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - status=0
    - bench-run "$SUITE" --data "$data" || status=$?
    - bench-report publish "$remote" --branch benchmarks --data "$data"
    - exit "$status"

# GitLab Pages serves an artifact, not a branch.
pages:
  extends: .benchmarks
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  script:
    - bench-report fetch "$remote" --branch benchmarks --data "$data"
    - bench-report site public --data "$data"
  artifacts:
    paths: [public]
