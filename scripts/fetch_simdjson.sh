#!/usr/bin/env bash
# Puts simdjson's single-file source in FOLDER/singleheader, from Debian's source package. Needs no root.
# Usage: scripts/fetch_simdjson.sh FOLDER
set -euo pipefail
mkdir -p "${1:?folder}"
folder=$(realpath "$1")
[[ -f $folder/singleheader/simdjson.cpp ]] && exit

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p lists/partial none
# The archive that this system has its own release from.
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
echo "deb-src $archive $release main" >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$scratch/sources.list" -o "Dir::Etc::SourceParts=$scratch/none"
     -o "Dir::State::Lists=$scratch/lists" -o "Dir::Cache=$scratch" -o APT::Sandbox::User="$(id -un)")
"${apt[@]}" update
"${apt[@]}" source --download-only simdjson
tar -xf simdjson_*.orig.tar.* -C "$folder" --strip-components=1 --wildcards '*/singleheader/simdjson.*'
