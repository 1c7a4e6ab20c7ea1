/* libsecp256k1: makes keys, signs and verifies.  usage: secp256k1 [scale] */
#include "common.h"
#include <secp256k1.h>
#include <secp256k1_preallocated.h>

/* The crate puts its version in every name. */
#define LIB(name) rustsecp256k1_v0_14_##name

void LIB(default_illegal_callback_fn)(const char *message, void *data) { fail(message); }
void LIB(default_error_callback_fn)(const char *message, void *data) { fail(message); }

int main(int argc, char **argv)
{
    void *room = allocate(LIB(context_preallocated_size)(SECP256K1_CONTEXT_NONE));
    LIB(context) *context = LIB(context_preallocated_create)(room, SECP256K1_CONTEXT_NONE);
    uint32_t hash = HASH_INIT;
    for (int round = 1; round <= 70 * scale_argument(argc, argv); round++) {
        unsigned char secret[32], message[32], compact[64];
        LIB(pubkey) key;
        LIB(ecdsa_signature) signature;
        fill_text((char *)secret, 32, round);
        fill_text((char *)message, 32, hash | 1);
        CHECK(LIB(ec_pubkey_create)(context, &key, secret));
        CHECK(LIB(ecdsa_sign)(context, &signature, message, secret, NULL, NULL));
        CHECK(LIB(ecdsa_verify)(context, &signature, message, &key));
        LIB(ecdsa_signature_serialize_compact)(context, compact, &signature);
        hash = hash_bytes(hash, compact, sizeof compact);
    }
    printf("secp256k1 %08" PRIx32 "\n", hash);
}
