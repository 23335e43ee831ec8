/* Running a compiler or a generator while finding out which programs and libraries really took part. */
#pragma once

#include "harness/build/cache.h"

/* Runs the command with the dynamic loader logging into making->scratch, and adds its time and cost to the step. */
bool tools_run(struct making *making, struct command_result *result, struct command command, struct error *err);
/* The same, and has every file access recorded for observation_collect(). At most once for a step. */
bool tools_observe(struct making *making, struct command_result *result, struct command command, struct error *err);
/* Adds to the inputs every program and shared library of the commands run so far. `libraries`, unless it is NULL,
 * gets the libraries appended too. */
bool tools_collect(struct making *making, struct strings *libraries, const struct command *command, struct error *err);
/* Adds the programs on the command's PATH that `script` mentions. Scripts leave no other trace. */
void tools_collect_mentioned(struct making *making, const struct command *command, const char *script);
/* The same for the command's own words, and for each shell script that they name. */
void tools_collect_scripts(struct making *making, const struct command *command);
/* Adds the command to the key, with the path of its program and the inherited variables that affect build tools. */
void tools_key(struct arena *arena, struct recipe *recipe, const struct command *command);

/* words.c: lists of words as build tools print them. */

/* Words between white space, where a backslash keeps the next character: pkg-config's output. */
struct strings words_split(struct arena *arena, const char *text);
/* The prerequisites of the make rule that a compiler writes for -MD. */
struct strings words_split_rule(struct arena *arena, const char *text);
