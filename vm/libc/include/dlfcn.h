/* Loading libraries, which fails. */
#ifndef __SVM_DLFCN_H
#define __SVM_DLFCN_H

#define RTLD_LOCAL 0
#define RTLD_LAZY 1
#define RTLD_NOW 2
#define RTLD_GLOBAL 256
#define RTLD_DEFAULT ((void *)0)
#define RTLD_NEXT ((void *)-1)

void *dlopen(const char *, int), *dlsym(void *__restrict, const char *__restrict);
int dlclose(void *);
char *dlerror(void);

#endif
