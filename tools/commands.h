/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The subcommands. Each takes its own name as argv[0], and returns the exit status. */
#ifndef HWCNT_COMMANDS_H
#define HWCNT_COMMANDS_H

#define EXIT_USAGE 2
/* As a shell has them. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

int apply_main(int argc, char **argv);
int cc_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int explain_main(int argc, char **argv);
int export_main(int argc, char **argv);
int flow_main(int argc, char **argv);
int optional_main(int argc, char **argv);
int replay_main(int argc, char **argv);
int run_main(int argc, char **argv);
int sample_main(int argc, char **argv);
int show_main(int argc, char **argv);
int stat_main(int argc, char **argv);
int summary_main(int argc, char **argv);
int top_main(int argc, char **argv);
int watch_main(int argc, char **argv);

#endif
