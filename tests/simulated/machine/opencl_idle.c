/* The calls that have nothing to do here. */
static int succeed(void)
{
    return 0;
}

#define SUCCEEDS(name) int name(void) __attribute__((alias("succeed")))

SUCCEEDS(clReleaseContext);
SUCCEEDS(clReleaseCommandQueue);
SUCCEEDS(clReleaseSampler);
SUCCEEDS(clEnqueueUnmapMemObject);
SUCCEEDS(CLBlastClearCache);
