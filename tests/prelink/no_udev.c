/* Debian ships hwloc as an archive, but not the libudev that it calls. With these it finds none. */
#include <stddef.h>

typedef void *handle_t;

#define ABSENT(name)                                                                               \
    handle_t name(void)                                                                            \
    {                                                                                              \
        return NULL;                                                                               \
    }

ABSENT(udev_new)
ABSENT(udev_unref)
ABSENT(udev_device_new_from_subsystem_sysname)
ABSENT(udev_device_get_property_value)
ABSENT(udev_device_unref)
