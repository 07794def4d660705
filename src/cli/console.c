#include "cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "race/worker/worker.h"

enum {
    BAR_WIDTH = 24,
    USUAL_COLUMNS = 80
};
static const double redraw_seconds = 0.05;

static bool is_hushed;
static bool minds_pipe; /* whoever started us did not have SIGPIPE ignored */
static bool reader_has_left;

void kr_warn_of_mishaps(void)
{
    const kr_notes *mishaps = kr_worker_mishaps();
    for (size_t i = 0; i < mishaps->count; i++) {
        char line[sizeof "warning: " + KR_NOTE_BYTES];
        kr_format(line, sizeof line, "warning: %s", mishaps->items[i]);
        kr_complain(line);
    }
}

void kr_console_hush(bool hushes)
{
    is_hushed = hushes;
}

void kr_console_secure(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY); /* takes the lowest free number; writes still fail */
        }
    }
    minds_pipe = signal(SIGPIPE, SIG_IGN) != SIG_IGN;
}

void kr_console_leave(void)
{
    if (reader_has_left) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
}

static kr_status fail_to_print(int cause, kr_error *error)
{
    reader_has_left = cause == EPIPE && minds_pipe;
    return KR_FAIL(error, KR_FAILED, "cannot write to standard output: %s", strerror(cause));
}

kr_status kr_console_check(kr_error *error)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (write(STDOUT_FILENO, "", 0) != 0) {
        return fail_to_print(errno, error);
    }
    bool is_broken = poll(&output, 1, 0) > 0 && (output.revents & POLLERR);
    return is_broken ? fail_to_print(EPIPE, error) : KR_OK;
}

kr_status kr_print(kr_text *text, kr_error *error)
{
    bool is_written = fputs(kr_text_string(text), stdout) >= 0 && fflush(stdout) == 0;
    kr_status status = is_written ? KR_OK : fail_to_print(errno, error);
    kr_text_free(text);
    return reader_has_left ? KR_OK : status;
}

void kr_complain(const char *message)
{
    if (is_hushed) {
        return;
    }
    kr_text text = {0};
    kr_text_append_printable(&text, message);
    fprintf(stderr, "kernelrace: %s\n", kr_text_string(&text));
    kr_text_free(&text);
}

static bool is_terminal(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

bool kr_wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    return is_terminal(STDOUT_FILENO) && !(refusal && refusal[0]);
}

void kr_progress_begin(kr_progress *progress, const char *title)
{
    /* The bar counts its columns in bytes, so it keeps to ASCII. */
    char plain[sizeof progress->title];
    kr_format(plain, sizeof plain, "%s", title);
    for (char *at = plain; *at; at++) {
        *at = (char)(*at >= ' ' && *at <= '~' ? *at : '?');
    }
    if (!is_hushed && !is_terminal(STDERR_FILENO) && strcmp(plain, progress->title) != 0) {
        fprintf(stderr, "[%zu/%zu] %s\n", progress->done + 1, progress->total, plain);
    }
    memcpy(progress->title, plain, sizeof plain);
}

void kr_progress_show(void *progress, double fraction, const char *doing)
{
    kr_progress *state = progress;
    double now_seconds = kr_clock_seconds();
    bool unchanged = doing == state->doing && now_seconds - state->drawn_seconds < redraw_seconds;
    if (unchanged || is_hushed || !is_terminal(STDERR_FILENO)) {
        return;
    }
    state->doing = doing;
    state->drawn_seconds = now_seconds;
    double whole = ((double)state->done + fraction) / (double)state->total;
    size_t filled = (size_t)(whole * BAR_WIDTH);
    kr_text line = {0};
    kr_text_append(&line, "[");
    kr_text_repeat(&line, '#', filled);
    kr_text_repeat(&line, '.', BAR_WIDTH - filled);
    kr_text_format(&line, "] %3.0f%%  %s: %s", 100 * whole, state->title, doing);
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", (window.ws_col ? window.ws_col : USUAL_COLUMNS) - 1, line.data);
    kr_text_free(&line);
}

void kr_progress_clear(void)
{
    if (is_terminal(STDERR_FILENO)) {
        fputs("\r\033[K", stderr);
    }
}
