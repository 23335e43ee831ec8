#include "results/collector/parts.h"

#include <netdb.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static bool is_port(const char *text) {
    return *text && !text[strspn(text, "0123456789")] && strtoul(text, NULL, 10) <= 65535;
}

static bool resolve(struct arena *arena, struct addrinfo **found, const char *address, struct error *err) {
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address || !is_port(colon + 1)) {
        error_set(err, ERR_INPUT, "\"%s\" is not HOST:PORT", address);
        return fail_hint(err, "127.0.0.1:8080 serves this machine only, and 0.0.0.0:8080 the network too");
    }
    size_t brackets = address[0] == '[' && colon[-1] == ']';
    const char *host = arena_strndup(arena, address + brackets, (size_t)(colon - address) - 2 * brackets);
    int code = getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, found);
    return code == 0 || fail(err, ERR_INPUT, "cannot listen on %s: %s", address, gai_strerror(code));
}

static const char *socket_address(struct arena *arena, int fd) {
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (getsockname(fd, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return NULL;
    return arena_printf(arena, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

bool listen_on(struct arena *arena, int *fd, const char **bound, const char *address, struct error *err) {
    struct addrinfo *found = NULL;
    if (!resolve(arena, &found, address, err)) return false;
    *fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* SO_REUSEADDR lets a restarted collector have its port back at once. */
    bool ok = *fd >= 0 && setsockopt(*fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(*fd, found->ai_addr, found->ai_addrlen) == 0 && listen(*fd, SOMAXCONN) == 0;
    *bound = ok ? socket_address(arena, *fd) : NULL;
    if (!*bound) {
        error_set_errno(err, "cannot listen on %s", address);
        error_set_hint(err, "choose another address with --listen; port 0 picks a free port");
        if (*fd >= 0) close(*fd);
    }
    freeaddrinfo(found);
    return *bound != NULL;
}
