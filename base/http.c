#include "base/http.h"

#include "base/interrupt.h"

#include <ctype.h>
#include <curl/curl.h>

enum { REPLY_LIMIT = 64 << 10, CONNECT_SECONDS = 10, STALL_SECONDS = 60 };

bool http_check_url(const char *url, struct error *err) {
    CURLU *parsed = checked(curl_url());
    bool ok = (strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0) &&
              curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK;
    curl_url_cleanup(parsed);
    return ok || fail(err, ERR_INPUT, "\"%s\" is not an http:// or https:// URL", url);
}

static bool has_user(const char *url) {
    CURLU *parsed = checked(curl_url());
    char *user = NULL;
    bool found = curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                 curl_url_get(parsed, CURLUPART_USER, &user, 0) == CURLUE_OK;
    curl_free(user);
    curl_url_cleanup(parsed);
    return found;
}

bool http_check_base_url(const char *url, struct error *err) {
    if (!http_check_url(url, err)) return false;
    if (has_user(url)) return fail(err, ERR_INPUT, "the URL may not hold a user or a password");
    return !strpbrk(url, "?#") || fail(err, ERR_INPUT, "the URL may not hold a query or a fragment");
}

static size_t keep_reply(char *data, size_t size, size_t count, void *context) {
    struct text *body = context;
    text_append(body, data, size * count);
    return body->length > REPLY_LIMIT ? 0 : size * count;
}

static int stop_if_interrupted(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent) {
    (void)context, (void)to_get, (void)got, (void)to_send, (void)sent;
    return interrupt_signal() != 0;
}

static void free_headers(void *headers) {
    curl_slist_free_all(headers);
}

static void set_request(struct arena *arena, CURL *curl, const struct http_request *request) {
    struct curl_slist *headers = checked(curl_slist_append(NULL, "Content-Type: application/json"));
    if (request->token)
        headers = checked(curl_slist_append(headers, arena_printf(arena, "Authorization: Bearer %s", request->token)));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, (struct curl_slist *)arena_own(arena, headers, free_headers));
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->length);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "plumbline/" PLUMBLINE_VERSION);
}

/* A transfer may take any time while it moves: a large run on a slow link is no failure. */
static void set_patience(CURL *curl) {
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, stop_if_interrupted);
}

static bool check_token(const char *token, struct error *err) {
    for (; token && *token; token++)
        if (!isgraph((unsigned char)*token))
            return fail(err, ERR_INPUT, "the token holds a space, a line break or another character that no token has");
    return true;
}

bool http_send(struct arena *arena, struct http_reply *reply, const struct http_request *request, struct error *err) {
    *reply = (struct http_reply){.body = ""};
    if (!check_token(request->token, err)) return false;
    struct text body = {0};
    char *problem = arena_alloc(arena, CURL_ERROR_SIZE, 1), *location = NULL;
    CURL *curl = checked(curl_easy_init());
    set_request(arena, curl, request);
    set_patience(curl);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, problem);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
    if (location) reply->location = text_clean(arena, location);
    curl_easy_cleanup(curl);
    reply->length = body.length;
    reply->body = text_finish(&body, arena);
    if (code == CURLE_OK || reply->length > REPLY_LIMIT) return true;
    return interrupt_check(err) && fail(err, ERR_SYSTEM, "%s", *problem ? problem : curl_easy_strerror(code));
}
