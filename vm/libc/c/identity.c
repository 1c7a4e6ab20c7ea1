/* Who and where the program is. Nothing of the host shows: it runs as "nobody" on a machine named "svm". */
#include <bits/internal.h>
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static struct passwd user = {"nobody", "x", OWN_USER, OWN_USER, "nobody", "/nonexistent", "/bin/sh"};
static char *no_members[1];
static struct group group = {"nogroup", "x", OWN_USER, no_members};
static int is_user_listed, is_group_listed;

uid_t getuid(void) { return OWN_USER; }
uid_t geteuid(void) { return OWN_USER; }
gid_t getgid(void) { return OWN_USER; }
gid_t getegid(void) { return OWN_USER; }
int getgroups(int, gid_t[]) { return 0; }
pid_t getppid(void) { return 0; }
pid_t getpgrp(void) { return OWN_PROCESS; }
pid_t getpgid(pid_t process) { return process == 0 || process == OWN_PROCESS ? OWN_PROCESS : fail(ESRCH); }
pid_t getsid(pid_t process) { return getpgid(process); }
char *getlogin(void) { return user.pw_name; }

int getlogin_r(char *name, size_t size) {
    if (size <= strlen(user.pw_name)) return ERANGE;
    strcpy(name, user.pw_name);
    return 0;
}

struct passwd *getpwnam(const char *name) { return strcmp(name, user.pw_name) == 0 ? &user : NULL; }
struct passwd *getpwuid(uid_t number) { return number == OWN_USER ? &user : NULL; }
struct passwd *getpwent(void) { return is_user_listed++ ? NULL : &user; }
void setpwent(void) { is_user_listed = 0; }
void endpwent(void) { is_user_listed = 0; }

struct group *getgrnam(const char *name) { return strcmp(name, group.gr_name) == 0 ? &group : NULL; }
struct group *getgrgid(gid_t number) { return number == OWN_USER ? &group : NULL; }
struct group *getgrent(void) { return is_group_listed++ ? NULL : &group; }
void setgrent(void) { is_group_listed = 0; }
void endgrent(void) { is_group_listed = 0; }

/* The strings never change, so the caller's room for them is not needed. */
static void *copy_of(const void *found, void *entry, size_t size) { return found ? memcpy(entry, found, size) : NULL; }

int getpwnam_r(const char *name, struct passwd *entry, char *, size_t, struct passwd **result) {
    *result = copy_of(getpwnam(name), entry, sizeof *entry);
    return 0;
}

int getpwuid_r(uid_t number, struct passwd *entry, char *, size_t, struct passwd **result) {
    *result = copy_of(getpwuid(number), entry, sizeof *entry);
    return 0;
}

int getgrnam_r(const char *name, struct group *entry, char *, size_t, struct group **result) {
    *result = copy_of(getgrnam(name), entry, sizeof *entry);
    return 0;
}

int getgrgid_r(gid_t number, struct group *entry, char *, size_t, struct group **result) {
    *result = copy_of(getgrgid(number), entry, sizeof *entry);
    return 0;
}

/* As for any user without privileges, a file can only be given to the owner that it has. */
static int keep_owner(const struct stat *status, uid_t owner, gid_t owners) {
    int is_same = (owner == (uid_t)-1 || owner == status->st_uid) && (owners == (gid_t)-1 || owners == status->st_gid);
    return is_same ? 0 : fail(EPERM);
}

int chown(const char *path, uid_t owner, gid_t owners) {
    struct stat status;
    return stat(path, &status) ? -1 : keep_owner(&status, owner, owners);
}

int lchown(const char *path, uid_t owner, gid_t owners) {
    struct stat status;
    return lstat(path, &status) ? -1 : keep_owner(&status, owner, owners);
}

int fchown(int descriptor, uid_t owner, gid_t owners) {
    struct stat status;
    return fstat(descriptor, &status) ? -1 : keep_owner(&status, owner, owners);
}

int uname(struct utsname *names) {
    *names = (struct utsname){"svm", "svm", "1", "1", "vm"};
    return 0;
}

int gethostname(char *name, size_t size) {
    if (size < sizeof "svm") return fail(ENAMETOOLONG);
    strcpy(name, "svm");
    return 0;
}
