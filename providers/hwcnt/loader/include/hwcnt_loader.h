/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Lets a preload library stand in for functions of libibverbs without linking it, so that the
 * program loads the copy of its own choice, or several.
 *
 * A stand-in is an exported function with the real one's name. Callers that link libibverbs reach
 * it through the dynamic linker. Those that use dlsym() or dlvsym() on a handle reach it through
 * hooks.c. If two preload libraries have this code, the first one's "real" function is the second
 * one's stand-in, where it has one.
 */
#ifndef HWCNT_LOADER_H
#define HWCNT_LOADER_H

/*
 * A dlopen() handle of the libibverbs that the code at @caller uses, which then stays loaded. In a
 * process that has none, it loads the system's. NULL if that fails.
 */
void *loader_find_library(const void *caller);
/* The default version of the function @name. NULL if @library is, or if it lacks the function. */
void *loader_find_function(void *library, const char *name);
/* The function @name of the object that holds @address, or NULL. It is never a stand-in. */
void *loader_function_beside(const void *address, const char *name);

/* These two work only in the body of the stand-in itself, and take some microseconds. */
#define LOADER_CALLERS_LIBRARY() loader_find_library(__builtin_return_address(0))
#define LOADER_REAL(function) LOADER_FUNCTION(LOADER_CALLERS_LIBRARY(), function)

#define LOADER_FUNCTION(library, function) \
	((__typeof__(&(function)))loader_find_function(library, #function))

/*
 * An optional stand-in is for a library that the program may not have, such as a vendor's. Its
 * symbol has a hidden version, so that only callers which were linked with that library bind to it.
 * A weak reference, or a lookup, finds nothing while the library is not loaded.
 *
 * This starts the definition. The version script must have @version, and make stand_in_* local.
 */
#define OPTIONAL_STAND_IN(type, name, version, ...)                               \
	__attribute__((visibility("default"))) type stand_in_##name(__VA_ARGS__); \
	LOADER_SET_VERSION(stand_in_##name, #name "@" version)                    \
	type stand_in_##name(__VA_ARGS__)

/* Only the attribute survives link-time optimisation, and clang lacks it. */
#if __has_attribute(symver)
#define LOADER_SET_VERSION(function, symbol) __attribute__((symver(symbol)))
#else
#define LOADER_SET_VERSION(function, symbol) __asm__(".symver " #function ", " symbol);
#endif

/* The function @name that the code at @caller would have reached without its optional stand-in. */
void *loader_find_optional(const void *caller, const char *name);

#define LOADER_OPTIONAL(name) \
	((__typeof__(&stand_in_##name))loader_find_optional(__builtin_return_address(0), #name))

#endif
