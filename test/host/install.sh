# `testhost install`: the programs of the test host, and the root file systems of its base images.

# Checks for executables, not packages, so that a Docker engine from another package is kept.
list_missing_debian_packages() {
  has_command dockerd || echo docker.io
  has_command containerd || echo containerd
  has_command runc || echo runc
  has_command iptables || echo iptables
  has_command conntrack || echo conntrack
  has_command ip || echo iproute2
  has_command openssl || echo openssl
  has_command mmdebstrap || echo mmdebstrap
  [[ -x /usr/lib/cni/bridge ]] || echo containernetworking-plugins
}

# jdk.tar is the last file that `install_host` writes.
is_installed() { [[ -f $TOOLS/jdk.tar ]]; }

check_installable() {
  if is_installed && [[ -z $(list_missing_debian_packages) ]]; then return; fi
  grep -qsx VERSION_CODENAME=bookworm /etc/os-release || exit_with_error "The test host can be installed only on Debian 12."
  find_conda >/dev/null || exit_with_error "The test host needs micromamba, mamba or conda to install Kubernetes."
}

install_host() {
  local packages
  check_installable
  mapfile -t packages < <(list_missing_debian_packages)
  if ((${#packages[@]})); then
    log_message "Installing ${packages[*]}"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
  fi
  ! is_installed || return 0

  ensure_conda_tools k8s kubernetes-{server,node,client}=1.34 etcd coredns "$HELM_PACKAGE"
  ensure_conda_tools node "$NODE_PACKAGE"
  ensure_conda_tools jdk "$JDK_PACKAGE"
  build_debian_rootfs
  build_derived_rootfs node "$TOOLS/node" usr/local
  build_derived_rootfs jdk "$TOOLS/jdk/lib" opt/java apply_temurin_layout
}

ensure_conda_tools() { [[ -f $TOOLS/$1/.installed ]] || install_conda_packages "$TOOLS/$1" "${@:2}"; }

build_debian_rootfs() {
  [[ ! -f $TOOLS/debian.tar ]] || return 0
  mmdebstrap --quiet --variant=essential --include=libstdc++6 --format=tar bookworm "$TOOLS/debian.part" \
    < <(cat /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources 2>/dev/null)
  mv "$TOOLS/debian.part" "$TOOLS/debian.tar"
}

# build_derived_rootfs NAME SOURCE DIRECTORY [FIXUP]
# Writes NAME.tar: Debian with SOURCE's files in DIRECTORY, after the function FIXUP has run there.
build_derived_rootfs() {
  local tar=$TOOLS/$1.tar source=$2 directory=$3 fixup=${4:-true} root
  [[ ! -f $tar ]] || return 0
  root=$(mktemp -d)
  tar -xf "$TOOLS/debian.tar" -C "$root"
  mkdir -p "$root/$directory"
  cp -a --remove-destination "$source/." "$root/$directory"
  (cd "$root/$directory" && "$fixup")
  chmod 755 "$root"
  tar -cf "$tar.part" -C "$root" .
  mv "$tar.part" "$tar"
  rm -rf "$root"
}

apply_temurin_layout() {
  mv jvm openjdk
  rm -f openjdk/lib/src.zip
}
