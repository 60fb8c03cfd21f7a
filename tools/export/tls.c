// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include <gnutls/x509.h>

#include "common/output.h"
#include "common/text.h"
#include "stamp.h"
#include "tls.h"

enum {
	CERTIFICATE,
	KEY,
	CLIENT_CA,
	FILES
};

struct credentials {
	gnutls_certificate_credentials_t gnutls;
	unsigned int users;
};

struct tls {
	const char *paths[FILES];
	struct stat stamps[FILES];
	struct credentials *current;
};

void credentials_put(struct credentials *credentials)
{
	if (!credentials || --credentials->users)
		return;
	gnutls_certificate_free_credentials(credentials->gnutls);
	free(credentials);
}

static bool read_files(const char *const *paths, gnutls_certificate_credentials_t gnutls)
{
	int result;

	/* GnuTLS would say neither which file it cannot open, nor why. */
	for (int i = 0; i < FILES && paths[i]; i++) {
		if (access(paths[i], R_OK)) {
			warn("%s", text_printable(paths[i]).chars);
			return false;
		}
	}
	result = gnutls_certificate_set_x509_key_file(gnutls, paths[CERTIFICATE], paths[KEY],
						      GNUTLS_X509_FMT_PEM);
	if (result < 0) {
		warnx("%s and %s are not a certificate and its unencrypted key, in PEM: %s",
		      text_printable(paths[CERTIFICATE]).chars, text_printable(paths[KEY]).chars,
		      gnutls_strerror(result));
		return false;
	}
	if (paths[CLIENT_CA] && gnutls_certificate_set_x509_trust_file(gnutls, paths[CLIENT_CA],
								       GNUTLS_X509_FMT_PEM) <= 0) {
		warnx("%s has no certificate in PEM", text_printable(paths[CLIENT_CA]).chars);
		return false;
	}
	return true;
}

/* A certificate and its key are not replaced at the same instant, so a failure keeps the old. */
static void refresh(struct tls *tls)
{
	gnutls_certificate_credentials_t gnutls;
	bool has_changed = !tls->current;

	for (int i = 0; i < FILES && tls->paths[i]; i++)
		has_changed |= stamp_renew(&tls->stamps[i], tls->paths[i]);
	if (!has_changed)
		return;
	if (gnutls_certificate_allocate_credentials(&gnutls))
		errx(EXIT_FAILURE, "out of memory");
	if (!read_files(tls->paths, gnutls)) {
		gnutls_certificate_free_credentials(gnutls);
		if (!tls->current)
			exit(EXIT_FAILURE);
		warnx("the earlier certificates stay in use");
		return;
	}
	credentials_put(tls->current);
	tls->current = must(malloc(sizeof(*tls->current)));
	*tls->current = (struct credentials){ gnutls, 1 };
}

struct tls *tls_open(const char *certificate, const char *key, const char *client_ca)
{
	struct tls *tls = must(malloc(sizeof(*tls)));

	*tls = (struct tls){ .paths = { certificate, key, client_ca } };
	refresh(tls);
	return tls;
}

void tls_close(struct tls *tls)
{
	if (tls)
		credentials_put(tls->current);
	free(tls);
}

struct credentials *tls_start_session(struct tls *tls, gnutls_session_t session)
{
	/* Or else any server that the same authority has signed for could be a client. */
	static gnutls_typed_vdata_st purpose = { GNUTLS_DT_KEY_PURPOSE_OID,
						 (unsigned char *)GNUTLS_KP_TLS_WWW_CLIENT, 0 };

	refresh(tls);
	if (gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, tls->current->gnutls))
		errx(EXIT_FAILURE, "out of memory");
	if (tls->paths[CLIENT_CA]) {
		gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUIRE);
		gnutls_session_set_verify_cert2(session, &purpose, 1, 0);
	}
	tls->current->users++;
	return tls->current;
}

bool tls_is_current(struct tls *tls, const struct credentials *credentials)
{
	refresh(tls);
	return credentials == tls->current;
}
