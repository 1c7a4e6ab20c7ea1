/* The noreturn specifier (C17 7.23). */
#ifndef __SVC_STDNORETURN_H
#define __SVC_STDNORETURN_H

#define noreturn _Noreturn

#endif
