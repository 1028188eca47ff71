# For .github/workflows/ of a Fabric mod that Gradle builds, and whose package.json has labfleet and vitest.
# Its tests are like ../testcontainers/smoke.test.ts, whose lab is named smoke.
# Its lab.yaml has a Playtest named smoke, as in labfleet's README. Either kind of test is enough.
name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
          cache: gradle
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: ./gradlew build
      - run: npm ci
      - run: npx vitest run
      - id: playtest
        run: npx --no labfleet apply -f lab.yaml
      - name: Report the playtest
        if: ${{ !cancelled() && steps.playtest.outcome != 'skipped' }}
        run: |
          npx --no labfleet report smoke --output junit.xml
          npx --no labfleet report smoke --format github
      # labfleet's home holds Mojang's jar, which may not be passed on, so only the evidence is uploaded.
      - name: Collect the evidence
        if: failure()
        run: npx --no labfleet events smoke --json >events.jsonl
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: lab-evidence
          path: |
            junit.xml
            events.jsonl
