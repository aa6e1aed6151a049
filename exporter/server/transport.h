#ifndef SLOPROBE_EXPORTER_SERVER_TRANSPORT_H_
#define SLOPROBE_EXPORTER_SERVER_TRANSPORT_H_

#include <openssl/types.h>

#include <cstddef>
#include <span>
#include <string_view>

namespace sloprobe::exporter {

// Tries once to send `bytes`, unencrypted, on a socket that is about to be closed.
void SendLastWords(int descriptor, std::string_view bytes);

// The bytes of one accepted socket, plain or through TLS. It never blocks.
class Transport {
 public:
  struct Result {
    enum class Kind { kMoved, kBlocked, kEnded, kFailed };

    Kind kind = Kind::kFailed;
    size_t bytes = 0;
  };

  // The caller closes `descriptor` afterwards. `tls` is null for plain HTTP.
  Transport(int descriptor, SSL_CTX* tls);
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport();

  // Once it has emptied the socket, it saves the system call until NoteReadable.
  Result Read(std::span<char> buffer);
  void NoteReadable() { readable_ = true; }
  Result Write(std::string_view bytes);
  // Tells the peer that nothing more will be written.
  void EndWriting();

  // Whether the last Read must write before it can go on, as in a handshake.
  bool read_waits_to_write() const { return read_waits_to_write_; }

 private:
  Result TlsResult(int returned, size_t bytes);
  void SendCloseNotify();

  const int descriptor_;
  const bool secure_;
  SSL* const ssl_;
  bool readable_ = true;
  bool read_waits_to_write_ = false;
  bool tls_over_ = false;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_TRANSPORT_H_
