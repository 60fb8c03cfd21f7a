// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The port's lock, and its life in a process. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "state.h"

#define FINISH_NS NS_PER_SECOND
/* Frames that a fault delays for longer leave early. */
#define FINISH_DELAYS_NS (5 * NS_PER_SECOND)
#define FINISH_POLL_US 200

static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static struct roce_port *_Atomic started;

struct roce_port *port_of_process(void)
{
	return started;
}

/* A port that has failed half way keeps its slot, so the next attempt goes on from there. */
static int start(void *(*serve)(void *port))
{
	static struct roce_port *unfinished;
	static pid_t owner;
	struct roce_port *port = owner == getpid() ? unfinished : calloc(1, sizeof(*port));
	int error = 0;

	if (!port)
		return ENOMEM;
	unfinished = port;
	owner = getpid();
	pthread_mutex_init(&port->lock, NULL);
	pthread_mutex_init(&port->next_in_line, NULL);
	port->run = run_get();
	if (!port->run)
		return EOPNOTSUPP;
	if (!port->shared)
		error = shared_attach(port);
	if (error)
		return error;
	network_start(port);
	error = run_start_thread(serve, port);
	if (error)
		return error;
	started = port;
	owner = 0;
	return 0;
}

int port_get(struct roce_port **port, void *(*serve)(void *port))
{
	int error = 0, cancel_state;

	/* A thread that was cancelled in start() would keep the lock, which every fork needs. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&starting);
	if (!started)
		error = start(serve);
	*port = started;
	pthread_mutex_unlock(&starting);
	pthread_setcancelstate(cancel_state, NULL);
	return error;
}

/*
 * Programs cancel the threads that poll their CQs, and some calls under the lock could act on that.
 */
static void enter(struct roce_port *port)
{
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &port->cancel_state);
	port->now_ns = run_clock_ns();
}

/*
 * A mutex lets its last holder take it again before a waiter has woken up. With an uplink, packets
 * that never cease in one direction would then stop those in the other.
 */
void roce_port_lock(struct roce_port *port)
{
	bool takes_turns = port->uplink;

	if (takes_turns)
		pthread_mutex_lock(&port->next_in_line);
	pthread_mutex_lock(&port->lock);
	if (takes_turns)
		pthread_mutex_unlock(&port->next_in_line);
	enter(port);
}

bool port_try_lock(struct roce_port *port)
{
	if (pthread_mutex_trylock(&port->lock))
		return false;
	enter(port);
	return true;
}

void roce_port_unlock(struct roce_port *port)
{
	int cancel_state = port->cancel_state;
	bool is_thread_late = false;

	if (!port->is_inherited) {
		peers_publish(port);
		is_thread_late = port->timers && port->timers->due_ns < port->thread_due_ns;
	}
	if (is_thread_late)
		port->thread_due_ns = 0;
	pthread_mutex_unlock(&port->lock);
	if (is_thread_late)
		shared_wake(port->shared, THREAD_NAPPING);
	pthread_setcancelstate(cancel_state, NULL);
}

void roce_port_flush(struct roce_port *port)
{
	peers_publish(port);
}

bool roce_port_is_inherited(const struct roce_port *port)
{
	return port->is_inherited;
}

struct run *roce_port_run(const struct roce_port *port)
{
	return port->run;
}

u64 roce_port_now_ns(const struct roce_port *port)
{
	return port->now_ns;
}

void roce_port_count(struct roce_port *port, enum run_counter counter)
{
	u64 *value = &port->shared->transport_counters[counter];

	hwcnt_store(value, hwcnt_load(value) + 1);
	firmware_note_count(port, counter);
}

void roce_prepare_fork(void)
{
	pthread_mutex_lock(&starting);
	if (started)
		pthread_mutex_lock(&started->lock);
}

void roce_resume_in_parent(void)
{
	if (started)
		pthread_mutex_unlock(&started->lock);
	pthread_mutex_unlock(&starting);
}

void roce_resume_in_child(void)
{
	if (started) {
		started->is_inherited = true;
		pthread_mutex_unlock(&started->lock);
	}
	started = NULL;
	pthread_mutex_unlock(&starting);
}

static bool has_backlog(const struct roce_port *port)
{
	for (u32 slot = 0; slot < RUN_SLOTS; slot++)
		if (port->peers[slot] && port->peers[slot]->backlog)
			return true;
	return false;
}

/* A signal handler may call exit() in a thread that has the lock, so this never blocks on it. */
static bool lock_patiently(struct roce_port *port)
{
	u64 deadline_ns = run_clock_ns() + FINISH_NS;

	while (!port_try_lock(port)) {
		if (run_clock_ns() >= deadline_ns)
			return false;
		usleep(FINISH_POLL_US);
	}
	return true;
}

static bool pause_unlocked(struct roce_port *port)
{
	roce_port_unlock(port);
	usleep(FINISH_POLL_US);
	return lock_patiently(port);
}

void roce_finish(void)
{
	struct roce_port *port = started;
	u64 deadline_ns;

	if (!port || !lock_patiently(port))
		return;
	deadline_ns = MIN(network_empty_at_ns(port), port->now_ns + FINISH_DELAYS_NS);
	while (port->now_ns < deadline_ns)
		if (!pause_unlocked(port))
			return;
	network_close(port);
	deadline_ns = port->now_ns + FINISH_NS;
	while (has_backlog(port) && port->now_ns < deadline_ns)
		if (!pause_unlocked(port))
			return;
	roce_port_unlock(port);
}
