# shellcheck shell=bash
# zlib as firmware. It needs unpack_zlib to have run.
# shellcheck source=testsuite/firmware/boards.bash
. "$SUITE/firmware/boards.bash"

zlib_sources() {
    find "$PWD/zlib" -name '*.c' ! -name 'gz*' | sort
}

# build_zlib_firmware FOLDER CROSS-COMPILER|blkflow FLAG...: makes FOLDER/zlib.elf, in which only zlib
# is compiled with the flags. DUMP is a statement in place of blkflow_dump.
build_zlib_firmware() (
    local compiler=("$2") sources own=(-w -Os -I"$boards" -I"$PWD/zlib" -I"$cross_build/include")
    [[ $2 == blkflow ]] && compiler=("$cross_build/bin/blkflow" cc)
    mapfile -t sources < <(zlib_sources)
    mkdir "$1"
    cd "$1" || exit
    "${compiler[@]}" "${cpu[@]}" -w "${@:3}" -c "${sources[@]}"
    [[ $2 == blkflow ]] && own+=(-fplugin-arg-blkflow-include=none)
    "${compiler[@]}" "${cpu[@]}" "${own[@]}" ${DUMP:+-DDUMP="$DUMP"} ./*.o "$SUITE"/firmware/{round-trips,library}.c \
        "${board_files[@]}" -o zlib.elf
)
