# Puts some of conda-forge's packages on the PATH. They are kept under a name in SVC_TOOLCHAINS.
use_conda_packages() {
    local project folder
    project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
    folder=${SVC_TOOLCHAINS:-$project/target/toolchains}/$1
    shift
    [ -d "$folder" ] || micromamba create -q -y -p "$folder" -c conda-forge "$@"
    export PATH=$folder/bin:$PATH
}

# Puts a Rust that can build for a target on the PATH, unless the usual one can.
use_toolchain_for() {
    if [ -d "$(rustc --print target-libdir --target "$1")" ]; then
        return
    elif [ "$1" = aarch64-unknown-linux-gnu ]; then
        # conda-forge has no later standard library for it, so the features of 1.95 are asked for by name.
        use_conda_packages 1.94.0 rust=1.94.0 "rust-std-$1=1.94.0"
        export RUSTC_BOOTSTRAP=1 RUSTFLAGS='-Zcrate-attr=feature(if_let_guard,cold_path,cfg_select)'
    else
        use_conda_packages 1.96.0 rust=1.96.0 \
            rust-std-{wasm32-unknown-unknown,aarch64-apple-darwin,x86_64-pc-windows-msvc}=1.96.0
    fi
}
