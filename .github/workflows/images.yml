# Publishes the four images as IMAGE_REGISTRY/IMAGE_NAMESPACE/NAME:VERSION, from those two repository variables.
# It logs in with the variable REGISTRY_USER and the secret REGISTRY_PASSWORD, or else with the workflow's own token.
name: images

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read
  packages: write

jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      REGISTRY: ${{ vars.IMAGE_REGISTRY }}
      NAMESPACE: ${{ vars.IMAGE_NAMESPACE }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check the settings and the tag
        run: |
          : "${REGISTRY:?Set the repository variable IMAGE_REGISTRY.}"
          : "${NAMESPACE:?Set the repository variable IMAGE_NAMESPACE.}"
          version=$(node --print 'require("./package.json").version')
          if [[ $GITHUB_REF_TYPE == tag && $GITHUB_REF_NAME != "v$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, and package.json says $version." >&2
            exit 1
          fi
          echo "VERSION=$version" >>"$GITHUB_ENV"
      - run: make images
      - name: Push
        env:
          USERNAME: ${{ vars.REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          docker login "$REGISTRY" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
          for name in server audit harness controller; do
            docker tag "labfleet/$name:$VERSION" "$REGISTRY/$NAMESPACE/$name:$VERSION"
            docker push "$REGISTRY/$NAMESPACE/$name:$VERSION"
          done
