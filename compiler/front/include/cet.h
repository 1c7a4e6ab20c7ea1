/* For assembly files: marks the object as fit for -fcf-protection, and names its instruction. */
#ifndef __SVC_CET_H
#define __SVC_CET_H

#ifdef __ASSEMBLER__
#if defined __CET__ && __CET__ & 1
#define _CET_ENDBR endbr64
#else
#define _CET_ENDBR
#endif

#ifdef __CET__
/* A note of type NT_GNU_PROPERTY_TYPE_0, with GNU_PROPERTY_X86_FEATURE_1_AND. */
    .pushsection .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5
    .asciz "GNU"
    .long 0xc0000002, 4, __CET__, 0
    .popsection
#endif
#endif

#endif
