# shellcheck shell=bash
# Building and running firmware for the emulated boards of boards/. It needs lib.bash.

boards=$SUITE/firmware/boards

# use_board m3|m0|rv32|armeb: installs what the board needs, and builds blkflow for its compiler.
# Sets `cross` (that compiler), `cross_build` (blkflow's folder), `cpu` (options), `board_files`
# (sources and options for a link) and `emulator`.
use_board() {
    local packages=(gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm)
    cross=arm-none-eabi-gcc
    board_files=(-nostartfiles -T "$boards/$1.ld" -T "$boards/sections.ld" "$boards"/{start,"$1"}.c)
    case $1 in
    m3)
        cpu=(-mcpu=cortex-m3 -mthumb) emulator=(qemu-system-arm -M mps2-an385)
        board_files+=("$boards/cortex-m.c")
        ;;
    m0)
        cpu=(-mcpu=cortex-m0 -mthumb) emulator=(qemu-system-arm -M microbit)
        board_files+=("$boards/cortex-m.c")
        ;;
    armeb)
        cpu=(-mcpu=cortex-a15 -marm -mbig-endian -mno-unaligned-access)
        emulator=(qemu-system-arm -M virt -cpu cortex-a15 -nic none)
        board_files+=(-nostdlib)
        ;;
    rv32)
        packages=(gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc)
        cross=riscv64-unknown-elf-gcc
        cpu=(-march=rv32imac -mabi=ilp32 --specs=picolibc.specs)
        emulator=(qemu-system-riscv32 -M virt -bios none)
        ;;
    *) fail "there is no board $1" ;;
    esac
    needs "${packages[@]}"
    cross_build=$BUILD/$("$cross" -dumpmachine)
    flock "$BUILD" make -s -j"$(nproc)" -C "$ROOT" TARGET_CC="$cross" BUILD="$(realpath --relative-base="$ROOT" "$BUILD")" >&2
}

# cross_instrument ARGUMENT...
cross_instrument() {
    "$cross_build/bin/blkflow" cc "${cpu[@]}" -I"$boards" "$@"
}

# link_firmware OUTPUT ARGUMENT...: the board's own files get no probes.
link_firmware() {
    cross_instrument -o "$@" -fplugin-arg-blkflow-exclude="$boards/*" "${board_files[@]}"
}

# emulate ELF [OPTION...]: prints what the firmware writes to its UART.
emulate() {
    timeout 60 "${emulator[@]}" -display none -monitor none -serial stdio -no-reboot \
        -kernel "$@" </dev/null
}
