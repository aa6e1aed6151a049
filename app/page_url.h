#ifndef SLOPROBE_APP_PAGE_URL_H_
#define SLOPROBE_APP_PAGE_URL_H_

#include <string>
#include <string_view>

#include "app/flags.h"

namespace sloprobe::app {

// Where users reach the status page, ending in a slash and with no credentials. Without
// --web.external-url it is `host`, the port of `listening`, and the route prefix.
std::string PageUrl(const WebFlags& web, std::string_view host, std::string_view listening,
                    bool tls);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_PAGE_URL_H_
