# shellcheck shell=bash
# Source this for apt_install, which installs those of its Debian packages that are missing.

apt_install() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}
