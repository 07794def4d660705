#include "race/lookout.h"

#include "base/clock.h"

/* For the lead-in, and the waits for a slow counter. */
static const double metering_margin_seconds = 6;

kr_status kr_lookout_ask(kr_lookout *lookout, const kr_device *device, kr_ask ask,
                         double timeout_seconds)
{
    kr_reply *reply = &lookout->reply;
    if (lookout->is_lost) {
        return KR_FAILED;
    }
    lookout->request.ask = ask;
    lookout->request.subject = (kr_subject){device->kind, device->vendor, device->identity};
    double allowed_seconds =
        timeout_seconds +
        (ask == KR_ASK_POWER ? lookout->request.window_seconds + metering_margin_seconds : 0);
    kr_status status =
        lookout->worker.pid ? KR_OK : kr_worker_start(&lookout->worker, NULL, &reply->error);
    if (status == KR_OK) {
        double sent_seconds = kr_clock_seconds();
        kr_worker_resume(&lookout->worker);
        kr_worker_send(&lookout->worker, &lookout->request);
        status = kr_worker_receive(&lookout->worker, sent_seconds, allowed_seconds, reply);
        kr_worker_pause(&lookout->worker);
    }
    if (!lookout->worker.pid) {
        lookout->is_lost = true;
        kr_error_add_context(&reply->error, "while reading the sensors");
    }
    return status;
}
