#include <time.h>

#define IDLE_LIMIT 1800

struct session {
    time_t last_seen;
    int active;
};

int session_expired(const struct session *s, time_t now)
{
    return now - s->last_seen > IDLE_LIMIT;
}

void session_touch(struct session *s, time_t now)
{
    if (session_expired(s, now))
        s->active = 0;
    else
        s->last_seen = now;
}
