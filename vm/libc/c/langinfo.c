/* The words and formats of the locale, which both locales share. */
#include <langinfo.h>

char *nl_langinfo(nl_item item) {
    static const char *const texts[] = {
        "UTF-8", ".", "", "%a %b %e %H:%M:%S %Y", "%m/%d/%y", "%H:%M:%S", "%I:%M:%S %p", "AM", "PM", "^[yY]", "^[nN]", "-",
        [DAY_1] = "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday",
        [ABDAY_1] = "Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat",
        [MON_1] = "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
        "November", "December",
        [ABMON_1] = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
    };
    return (char *)((unsigned)item < sizeof texts / sizeof *texts ? texts[item] : "");
}
