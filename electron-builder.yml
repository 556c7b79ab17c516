# npm run package builds these for the system that it runs on.
appId: app.jobdeck.desktop
copyright: The Jobdeck contributors
artifactName: ${name}-${version}-${os}-${arch}.${ext}
directories:
  output: release
  buildResources: assets/icons
publish: null
# A deb is refused without this key, though it may be empty. The release workflow gives the repository's address.
extraMetadata:
  homepage: ''

files:
  - dist
  - '!dist/cli.cjs'
  - '!node_modules/@duckdb/node-bindings-!(${platform}-${arch})/**'
  - '!node_modules/@lydell/node-pty-!(${platform}-${arch})/**'
  # ssh2 works without these, and they would need a compiler.
  - '!node_modules/{cpu-features,nan,buildcheck}/**'
  - '!node_modules/ssh2/lib/protocol/crypto/{src,build}/**'
npmRebuild: false
asarUnpack:
  - node_modules/@duckdb/node-bindings-*/**
  - node_modules/@lydell/**
  - node_modules/ssh2/util/pagent.exe
afterPack: scripts/check-package.js
extraResources:
  - LICENSE
  - from: dist/THIRD-PARTY-NOTICES.txt
    to: THIRD-PARTY-NOTICES.txt
electronLanguages: [en, en-US]

# Cookie encryption stays off: there are no cookies, and it would ask for the keychain at every start.
electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

linux:
  target: [AppImage, deb, tar.gz]
  # "jobdeck" is the command line, which npm installs.
  executableName: jobdeck-desktop
  icon: assets/icons/linux
  category: Science
  synopsis: Watch cluster jobs and submit parameter sweeps
  maintainer: The Jobdeck contributors
  vendor: The Jobdeck contributors
  syncDesktopName: true
  extraFiles:
    - from: assets/start.sh
      to: start.sh
  desktop:
    entry:
      GenericName: Cluster client
      Keywords: Slurm;OAR;HPC;SSH;GPU;sweep;

# By default its menu entry would turn the sandbox off on every system.
appImage:
  executableArgs: []

mac:
  target:
    - target: dmg
      arch: [arm64, x64]
  icon: assets/icons/icon.icns
  category: public.app-category.developer-tools

win:
  target: nsis
  icon: assets/icons/icon.ico

nsis:
  oneClick: false
  perMachine: false
  allowToChangeInstallationDirectory: true
