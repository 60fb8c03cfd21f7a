/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The server's certificate and its clients' authority, which follow their files. */
#ifndef HWCNT_TLS_H
#define HWCNT_TLS_H

#include <stdbool.h>

#include <gnutls/gnutls.h>

#define TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

struct tls;
/* One reading of the files. */
struct credentials;

/* @client_ca may be NULL. Exits if the files are of no use. */
struct tls *tls_open(const char *certificate, const char *key, const char *client_ca);
void tls_close(struct tls *tls);

/* Comes before the handshake. The result is to be put when @session has ended. */
struct credentials *tls_start_session(struct tls *tls, gnutls_session_t session);
bool tls_is_current(struct tls *tls, const struct credentials *credentials);
void credentials_put(struct credentials *credentials);

#endif
