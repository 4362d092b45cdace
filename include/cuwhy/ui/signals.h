/* Signals as events. They are blocked except while waiting, so none is missed or comes mid-draw. */
#ifndef CUWHY_UI_SIGNALS_H
#define CUWHY_UI_SIGNALS_H

#include <poll.h>
#include <stdbool.h>

/* Catches Ctrl-C, Ctrl-Z, resizing, and the requests to end. */
void signals_catch(void);

/* Like poll(), and returns early for a signal. */
void signals_poll(struct pollfd *fds, nfds_t count, int milliseconds);

/* Whether this signal came since it was last taken. */
bool signals_came(int number);
bool signals_take(int number);

/* The signal that asked cuwhy to end, or 0. */
int signals_ending(void);

/* Lets a signal do what it would have done uncaught: stop the process, or end it. */
void signals_obey(int number);

#endif
