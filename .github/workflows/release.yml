# Builds the installers on their own systems, installs and tries each, and drafts a release from a tag.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x64, os: ubuntu-22.04, options: --linux }
          - { name: mac-arm64, os: macos-15, options: --mac dmg --arm64 }
          - { name: mac-x64, os: macos-15-intel, options: --mac dmg --x64 }
          - { name: windows-x64, os: windows-latest, options: --win }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm run package -- ${{ matrix.options }} "-c.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"

      - name: Try the deb, the AppImage and the tar.gz
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes xvfb libfuse2 ./release/*.deb
          mkdir "$RUNNER_TEMP/unpacked"
          tar -xzf release/*.tar.gz -C "$RUNNER_TEMP/unpacked" --strip-components=1
          for app in /usr/bin/jobdeck-desktop "$PWD"/release/*.AppImage "$RUNNER_TEMP/unpacked/jobdeck-desktop"; do
            JOBDECK_APP=$app xvfb-run --auto-servernum npx playwright test --project=packaged app.spec
          done
          npm pack --ignore-scripts --pack-destination release
      - name: Try the dmg
        if: runner.os == 'macOS'
        run: |
          hdiutil attach release/*.dmg -mountpoint "$RUNNER_TEMP/image" -nobrowse
          ditto "$RUNNER_TEMP/image/Jobdeck.app" "$RUNNER_TEMP/Jobdeck.app"
          JOBDECK_APP=$RUNNER_TEMP/Jobdeck.app/Contents/MacOS/Jobdeck npx playwright test --project=packaged app.spec
      - name: Try the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process -Wait (Get-Item release/*.exe).FullName -ArgumentList '/S', "/D=$env:RUNNER_TEMP\Jobdeck"
          $env:JOBDECK_APP = "$env:RUNNER_TEMP\Jobdeck\Jobdeck.exe"
          npx playwright test --project=packaged app.spec

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          if-no-files-found: error
          path: |
            release/*.AppImage
            release/*.deb
            release/*.tar.gz
            release/*.tgz
            release/*.dmg
            release/*.exe

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: |
          (cd release && sha256sum -- * >../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes release/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
