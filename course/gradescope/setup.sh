#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image. It needs an Ubuntu or Debian base image.
set -euo pipefail
umask 022
source=/autograder/source
home=/opt/autograd-course

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends --no-upgrade ca-certificates g++ python3-pip

# The system's Python may be too old, and Gradescope's harness runs on it. So nothing is added to
# that one: it only runs a conda client, from a folder that is then thrown away.
tools=$(mktemp -d)
python3 -m pip install --no-cache-dir --only-binary :all: --target "$tools" py-rattler==0.25.0
PYTHONPATH=$tools RATTLER_CACHE_DIR=$tools/cache \
    python3 - "$(cat "$source/python-version.txt")" "$home/python" <<'END'
import asyncio
import os
import sys

import rattler


async def create(version, prefix):
    system = rattler.VirtualPackage.detect()
    wanted = [f"python {version}.*", "pip"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=system)
    await rattler.install(packages, prefix, show_progress=False)


asyncio.run(create(*sys.argv[1:]))
os._exit(0)  # Its threads can crash Python in an ordinary shutdown.
END
rm -rf "$tools"
"$home/python/bin/python" -m pip install --no-cache-dir --no-warn-script-location \
    --requirement "$source/requirements.txt"
# jsonschema does without this package, which would add seconds to every start.
"$home/python/bin/python" -m pip uninstall --yes rfc3987-syntax

rm -rf "$home/project"
cp -r "$source/project" "$home/project"
"$home/python/bin/python" -m compileall -q "$home/project"
chmod -R u=rwX,go=rX "$home"

# Answers run in these accounts. The first, whose reports students see at once, has no hidden cases.
for account in course-visible course-hidden; do
    id "$account" &>/dev/null || useradd --system --user-group --shell /usr/sbin/nologin "$account"
done
chgrp course-hidden "$home/project/graders/hidden"
chmod o= "$home/project/graders/hidden"

bash "$source/run_autograder" --self-test
