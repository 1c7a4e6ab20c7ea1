/* Compiles a function that calls back into its host, and calls it. */
#include <stdio.h>
#include <stdlib.h>
#include <svc.h>

static const char *twice(void *data, svc_memory *memory, const svc_value *arguments, svc_value *result) {
    result->as.i32 = 2 * arguments[0].as.i32;
    return NULL;
}

static void check(svc_error *error) {
    if (!error) return;
    fprintf(stderr, "%s\n", svc_error_message(error));
    exit(1);
}

int main(void) {
    svc_compiler *compiler = svc_compiler_new();
    svc_module *module;
    svc_compiler_add_source(compiler, "plugin.c", "int twice(int); int answer(int n) { return twice(n) + 2; }");
    svc_compiler_export(compiler, "answer");
    svc_compiler_import(compiler, "twice");
    check(svc_compile(compiler, &module));

    svc_config *config = svc_config_new();
    svc_instance *instance;
    check(svc_config_define(config, "twice", "i(i)", twice, NULL));
    svc_config_set_timeout(config, 10000);
    check(svc_instance_new(module, config, &instance));

    svc_value argument = {SVC_I32, {.i32 = 20}}, result;
    check(svc_call(instance, "answer", &argument, 1, &result));
    printf("%d\n", result.as.i32);

    svc_instance_free(instance);
    svc_config_free(config);
    svc_module_free(module);
    svc_compiler_free(compiler);
}
