#ifndef SLOPROBE_PROBER_NET_HEADER_LINES_H_
#define SLOPROBE_PROBER_NET_HEADER_LINES_H_

#include <curl/curl.h>

#include <memory>
#include <string>
#include <string_view>

namespace sloprobe::prober {

// Whether `text` can be a header's name or a method.
bool IsHttpToken(std::string_view text);
// Whether `text` can be a header's value: it has no control character but tabs.
bool IsHeaderValue(std::string_view text);

// Header lines in the form that libcurl takes.
class HeaderLines {
 public:
  // Adds nothing and returns false if the name or the value could end the line.
  [[nodiscard]] bool Add(std::string_view name, std::string_view value);
  // Stops libcurl from adding this header by itself.
  void Suppress(std::string_view name);
  curl_slist* list() const { return list_.get(); }

 private:
  struct Free {
    void operator()(curl_slist* list) const { curl_slist_free_all(list); }
  };

  void Append(const std::string& line);

  std::unique_ptr<curl_slist, Free> list_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_HEADER_LINES_H_
