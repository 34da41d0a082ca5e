/* As in TI's TivaWare, the image of .data starts where .text ends. A section that the script does
   not name would overlap it. */
ENTRY(vectors_start)
SECTIONS
{
    .text : {
        vectors_start = .;
        KEEP(*(.vectors))
        *(.text*)
        *(.rodata* .srodata*)
        . = ALIGN(8);
    } > FLASH
    data_load = ADDR(.text) + SIZEOF(.text);
    .data : AT(data_load) {
        data_start = .;
        *(.data* .sdata*)
        . = ALIGN(4);
        data_end = .;
    } > RAM
    .bss : {
        bss_start = .;
        *(.bss* .sbss*)
        *(COMMON)
        . = ALIGN(4);
        bss_end = .;
    } > RAM
    end = .;
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
    /DISCARD/ : { *(.ARM.exidx*) *(.eh_frame) *(.note*) }
}
