/* Under -fexceptions, the unwinder calls this for each frame that has `cleanup` variables. */

#include <unwind.h>

#ifdef __x86_64__
enum { FRAME_POINTER = 6 };
#elif defined __aarch64__
enum { FRAME_POINTER = 29 };
#else
enum { FRAME_POINTER = 8 };
#endif

/* What such a frame keeps, as `lower/unwinding.rs` lays it out. Later calls are of inner variables. */
struct cleanups {
    long count;
    struct {
        void (*function)(void *, void *);
        void *arguments[2];
    } calls[];
};

_Unwind_Reason_Code __svc_unwind_frame(int version, _Unwind_Action actions,
                                       _Unwind_Exception_Class class,
                                       struct _Unwind_Exception *exception,
                                       struct _Unwind_Context *context) {
    if (actions & _UA_CLEANUP_PHASE) {
        int distance = *(int *)_Unwind_GetLanguageSpecificData(context);
        struct cleanups *frame = (void *)(_Unwind_GetGR(context, FRAME_POINTER) + distance);
        for (long i = frame->count - 1; i >= 0; i--) {
            void (*function)(void *, void *) = frame->calls[i].function;
            frame->calls[i].function = 0;
            if (function) function(frame->calls[i].arguments[0], frame->calls[i].arguments[1]);
        }
    }
    return _URC_CONTINUE_UNWIND;
}
