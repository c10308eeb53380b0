#!/usr/bin/env bash
# Makes an x86-64 Linux machine ready to build and to run one Rust target, which is the argument.
# It prints what the build needs: `env NAME=VALUE` lines, and a `run WORD` line for each word that
# goes before the program. All else goes to standard error. Running it again installs nothing.
set -euo pipefail
exec 3>&1 1>&2

target=$1
cache=${NINEPIN_CROSS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/ninepin/cross}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)

set_env() { printf 'env %s=%s\n' "$1" "$2" >&3; }
set_cargo() { set_env "CARGO_TARGET_$(tr a-z- A-Z_ <<<"$target")_$1" "$2"; }
run_with() { printf 'run %s\n' "$@" >&3; }

# Installs Debian packages, unless the command or the file that they bring is there.
need() {
    local wanted=$1 as_root=()
    shift
    if command -v "$wanted" >/dev/null || [ -e "$wanted" ]; then return; fi
    command -v apt-get >/dev/null || { echo "install $wanted, which Debian has in: $*"; exit 1; }
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "installing $*"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "$@" >/dev/null
}

# The arguments are the GNU triplet, Debian's name for the architecture, and QEMU's.
use_linux() {
    need "$1-gcc" "gcc-$1" "libc6-dev-$2-cross"
    need "/usr/$1/lib/crt1.o" "libc6-dev-$2-cross"
    set_cargo LINKER "$1-gcc"
    set_env "CC_${target//-/_}" "$1-gcc"
    local lib=/usr/$1/lib
    if [ "$3" = i386 ] && "$lib/ld-linux.so.2" --version >/dev/null 2>&1; then
        run_with "$lib/ld-linux.so.2" --library-path "$lib"
    else
        need "qemu-$3" qemu-user
        run_with "qemu-$3" -L "/usr/$1"
    fi
}

use_wine() {
    need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
    need wine wine wine64
    # Rust's std takes its random numbers from this library, and Wine 8 has none.
    local library=$cache/dll/bcryptprimitives.dll
    mkdir -p "$cache/dll"
    [ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -o "$library" -xc - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG length);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T length) {
    return SystemFunction036(buffer, (ULONG)length);
}
C
    run_with env "WINEPREFIX=$cache/wine" "WINEPATH=$cache/dll" WINEDEBUG=-all wine
}

use_node() {
    need node nodejs
    cat >"$cache/wasi.cjs" <<'JS'
const args = process.argv.slice(2);
const options = { version: "preview1", args, preopens: { "/": "/" }, returnOnExit: true };
const wasi = new (require("node:wasi").WASI)(options);
const program = new WebAssembly.Module(require("node:fs").readFileSync(args[0]));
// An old wasi-libc leaves these two to be imported, and nothing calls them.
const env = { pthread_join: process.abort, pthread_detach: process.abort };
const imports = { env, wasi_snapshot_preview1: wasi.wasiImport };
process.exitCode = wasi.start(new WebAssembly.Instance(program, imports));
JS
    run_with node --no-warnings "$cache/wasi.cjs"
}

# Where rustup cannot fetch a target's std, it is compiled from conda-forge's copy of the same source
# into a copy of the toolchain. RUSTC_BOOTSTRAP is set for that alone, so the game builds as stable Rust.
compile_std() {
    local version toolchain lib work=$cache/work
    version=$(rustc --version | cut -d' ' -f2)
    toolchain=$cache/rust-$version
    lib=$toolchain/lib/rustlib/$target/lib
    if [ ! -e "$toolchain/done" ]; then
        command -v micromamba >/dev/null || { echo "neither rustup nor micromamba can fetch std"; exit 1; }
        rm -rf "$toolchain" "$work"
        mkdir -p "$toolchain"
        cp -a "$(rustc --print sysroot)"/{bin,lib} "$toolchain"
        MAMBA_ROOT_PREFIX=$work/root micromamba create -qy -p "$work/env" -c conda-forge --no-deps "rust-src=$version"
        rm -rf "$toolchain/lib/rustlib/src"
        cp -aL "$work/env/lib/rustlib/src" "$toolchain/lib/rustlib"
        touch "$toolchain/done"
    fi
    if [ ! -e "$lib/done" ]; then
        echo "compiling std for $target"
        rm -rf "$work"
        mkdir -p "$work/src" "$lib/self-contained"
        echo '#![no_std]' >"$work/src/lib.rs"
        printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$work/Cargo.toml"
        (
            cd "$work"
            export RUSTC_BOOTSTRAP=1 RUSTC=$toolchain/bin/rustc RUSTFLAGS=-Cembed-bitcode=yes
            "$toolchain/bin/cargo" build -q --release --target "$target" --target-dir out -Zbuild-std=std,panic_abort
            rm "out/$target/release/deps"/libempty-*
            cp "out/$target/release/deps"/*.rlib "$lib"
            [[ $target != *windows* ]] || for object in rsbegin rsend; do
                "$RUSTC" -O --target "$target" --emit=obj -o "$lib/$object.o" \
                    "$toolchain/lib/rustlib/src/rust/library/rtstartup/$object.rs"
            done
        )
        if [[ $target = *wasi* ]]; then
            need /usr/lib/wasm32-wasi/libc.a wasi-libc
            cp /usr/lib/wasm32-wasi/{crt1-command.o,libc.a} "$lib/self-contained"
        fi
        touch "$lib/done"
    fi
    rm -rf "$work"
    set_env RUSTC "$toolchain/bin/rustc"
}

[ "$(uname -sm)" = "Linux x86_64" ] || { echo "targets are emulated on x86-64 Linux only"; exit 1; }
case $target in
    x86_64-unknown-linux-gnu | wasm32-unknown-unknown) ;;
    aarch64-unknown-linux-gnu) use_linux aarch64-linux-gnu arm64 aarch64 ;;
    s390x-unknown-linux-gnu) use_linux s390x-linux-gnu s390x s390x ;;
    i686-unknown-linux-gnu) use_linux i686-linux-gnu i386 i386 ;;
    armv7-unknown-linux-gnueabihf) use_linux arm-linux-gnueabihf armhf arm ;;
    riscv64gc-unknown-linux-gnu) use_linux riscv64-linux-gnu riscv64 riscv64 ;;
    x86_64-pc-windows-gnu) use_wine ;;
    wasm32-wasip1) use_node ;;
    *) echo "no way is known to run $target" && exit 1 ;;
esac
if [ ! -d "$(rustc --print target-libdir --target "$target")" ]; then
    timeout 180 rustup target add "$target" || compile_std
fi
