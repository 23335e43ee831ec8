#include "results/collector/exchange.h"

static const char *bearer_token(struct http_exchange *exchange) {
    const char *header = exchange_header(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    struct strings words = strings_split(&exchange->arena, header ? header : "", " ");
    return words.count == 2 && strcasecmp(words.items[0], "Bearer") == 0 ? words.items[1] : NULL;
}

static const char *basic_password(struct http_exchange *exchange) {
    char *password = NULL;
    MHD_free(MHD_basic_auth_get_username_password(exchange->connection, &password));
    return password ? text_trim(arena_own(&exchange->arena, password, MHD_free)) : NULL;
}

static bool look_up(struct http_exchange *exchange, const char *secret) {
    struct error err;
    struct store *store = exchange_borrow(exchange, exchange->service->lookups);
    if (!store) return false;
    bool ok = token_find(store, &exchange->arena, &exchange->token, secret, &err);
    if (!ok) reply_failure(exchange, store, &err);
    pool_return(exchange->service->lookups, store);
    return ok;
}

bool access_check(struct http_exchange *exchange) {
    const char *secret = bearer_token(exchange);
    /* A browser adds Basic credentials to requests that any other site makes, so they must never write. */
    if (!secret && !exchange->writes) secret = basic_password(exchange);
    if (secret && !look_up(exchange, secret)) return false;
    if (exchange->token.id)
        return !exchange->writes || exchange->token.machines.count ||
               refuse(exchange, MHD_HTTP_FORBIDDEN, "the token is read-only");
    const char *wanted = exchange->writes
                             ? "this needs a bearer token"
                             : "this collector is private: give a token as the password, with any user name";
    refuse(exchange, MHD_HTTP_UNAUTHORIZED, "%s", secret ? "the token is unknown or revoked" : wanted);
    reply_add_header(exchange, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                     exchange->writes ? "Bearer" : "Basic realm=\"Plumbline: the password is a token\"");
    return false;
}
