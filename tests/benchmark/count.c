/* A plug-in for QEMU 7 and 8 that prints how many instructions the guest has executed. Debian has no
   header for plug-ins, so the few functions are declared here. */

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef uint64_t plugin;
struct block;
enum { ADD_TO_COUNTER };

size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_trans_cb(plugin, void (*)(plugin, struct block *));
void qemu_plugin_register_vcpu_tb_exec_inline(struct block *, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_atexit_cb(plugin, void (*)(plugin, void *), void *);

int qemu_plugin_version = 1;

static uint64_t executed;

static void on_translation(plugin self, struct block *block) {
    qemu_plugin_register_vcpu_tb_exec_inline(block, ADD_TO_COUNTER, &executed, qemu_plugin_tb_n_insns(block));
}

static void on_exit_of_guest(plugin self, void *unused) {
    fprintf(stderr, "%llu\n", (unsigned long long)executed);
}

int qemu_plugin_install(plugin self, const void *information, int count, char **arguments) {
    qemu_plugin_register_vcpu_tb_trans_cb(self, on_translation);
    qemu_plugin_register_atexit_cb(self, on_exit_of_guest, NULL);
    return 0;
}
