/* Compiles C from a string, and runs it in a sandbox.

   Pointers that are passed must not be null, unless that is said, and strings are UTF-8. What is passed is copied.
   Each svc_*_free accepts null. A module may be used by several threads at once, and anything else by one at a time. */
#ifndef SVC_H
#define SVC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A function that can fail returns null, or else an error that the caller must free. */
typedef struct svc_error svc_error;

enum {
    SVC_ERROR_USAGE,   /* An argument, a name, a signature or a module was wrong. */
    SVC_ERROR_COMPILE, /* The message has the diagnostics. */
    SVC_ERROR_TRAP,    /* The guest did what it may not, or a host function failed. The message has a backtrace. */
    SVC_ERROR_FUEL,
    SVC_ERROR_TIMEOUT,
    SVC_ERROR_EXIT     /* The guest called exit. */
};

int svc_error_kind(const svc_error *);
/* It lasts as long as the error. */
const char *svc_error_message(const svc_error *);
/* The status of an SVC_ERROR_EXIT. */
int svc_error_status(const svc_error *);
void svc_error_free(svc_error *);

/* Compiling. A source can include only the C library and the headers that were added. */
typedef struct svc_compiler svc_compiler;
typedef struct svc_module svc_module;

svc_compiler *svc_compiler_new(void);
void svc_compiler_add_source(svc_compiler *, const char *name, const char *text);
void svc_compiler_add_header(svc_compiler *, const char *name, const char *text);
/* An option of `svc build`, such as -O0, -DNAME=1 or --check. With -I, sources can read any file. */
void svc_compiler_add_flag(svc_compiler *, const char *flag);
/* Offers a function or a variable to the host. A module with an export needs no main. */
void svc_compiler_export(svc_compiler *, const char *name);
/* Leaves a function to the host. */
void svc_compiler_import(svc_compiler *, const char *name);
svc_error *svc_compile(const svc_compiler *, svc_module **result);
void svc_compiler_free(svc_compiler *);

/* Loads the contents of a .bc file. */
svc_error *svc_module_load(const void *bytes, size_t size, svc_module **result);
/* These two last as long as the module. */
const void *svc_module_bytes(const svc_module *, size_t *size);
const char *svc_module_warnings(const svc_module *);
void svc_module_free(svc_module *);

/* A guest's pointers and sizes are SVC_I64, and its types narrower than int are SVC_I32. */
enum { SVC_VOID, SVC_I32, SVC_I64, SVC_F32, SVC_F64 };

typedef struct {
    int type;
    union {
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } as;
} svc_value;

/* A guest's memory. Each of these gives null if the guest could not make that access. What they give lasts until the
   guest next runs or allocates. */
typedef struct svc_memory svc_memory;

const void *svc_memory_read(const svc_memory *, uint64_t address, uint64_t size);
void *svc_memory_write(svc_memory *, uint64_t address, uint64_t size);
const char *svc_memory_string(const svc_memory *, uint64_t address);

/* It fills in the member of `result` that its type names, and returns null, or else a message that ends the call. It
   cannot use its instance, and must not leave by longjmp or an exception. */
typedef const char *svc_host_function(void *data, svc_memory *, const svc_value *arguments, svc_value *result);

/* The limits, grants and host functions of new instances. At first they have the C library, and are granted nothing. */
typedef struct svc_config svc_config;

svc_config *svc_config_new(void);
/* The signature has a letter for the result, and then those of the parameters in parentheses, as in "d(il)". The
   letters are v for void, i for int, l for long or a pointer, f for float and d for double. */
svc_error *svc_config_define(svc_config *, const char *name, const char *signature, svc_host_function *, void *data);
/* These two limit each call. */
void svc_config_set_fuel(svc_config *, uint64_t instructions);
void svc_config_set_timeout(svc_config *, uint64_t milliseconds);
void svc_config_set_memory(svc_config *, uint64_t bytes);
/* Uses the JIT where there is one. On Linux that installs a handler for SIGSEGV, which passes on what is not its own. */
void svc_config_use_jit(svc_config *);
/* The first argument is the program's name. */
void svc_config_add_argument(svc_config *, const char *);
void svc_config_set_input(svc_config *, const void *bytes, size_t size);
void svc_config_add_folder(svc_config *, const char *path, int is_read_only);
/* Grants the process's standard streams, clock and randomness. Without this, output is kept for svc_take_output. */
void svc_config_inherit(svc_config *);
void svc_config_free(svc_config *);

/* An instance needs neither its module nor its config afterwards, and can be called again after any error. */
typedef struct svc_instance svc_instance;

svc_error *svc_instance_new(const svc_module *, const svc_config *, svc_instance **result);
/* `arguments` may be null if there are none, and `result` if it is not wanted. */
svc_error *svc_call(svc_instance *, const char *name, const svc_value *arguments, size_t count, svc_value *result);
/* Runs main, and gives its exit status. */
svc_error *svc_run(svc_instance *, int *status);
svc_error *svc_global(svc_instance *, const char *name, uint64_t *address);
/* Takes a block from the guest's heap, which the guest may free too. */
svc_error *svc_allocate(svc_instance *, uint64_t size, uint64_t *address);
svc_error *svc_deallocate(svc_instance *, uint64_t address);
/* It lasts until the instance is next used. It is null within a host function, which is given the memory. */
svc_memory *svc_instance_memory(svc_instance *);
/* What the guest has written to stream 1 or 2 since the last time, followed by a NUL. It lasts until the next time.
   `size` may be null. */
const char *svc_take_output(svc_instance *, int stream, size_t *size);
void svc_instance_free(svc_instance *);

#ifdef __cplusplus
}
#endif

#endif
