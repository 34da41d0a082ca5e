/* Putting a unit's table together, and compressing it. */
#ifndef BLKFLOW_CORE_PACKING_H
#define BLKFLOW_CORE_PACKING_H

#include "plugin/core/unit.h"

/* The compressed table. Fills in `header`, except for the distances. */
Bytes unit_pack(Unit *unit, const char *source, const char *compiler, NoteHeader *header);

#endif
