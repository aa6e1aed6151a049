x-base: &base {prober: http, timeout: 1.5s}
modules:
  a: {<<: *base, http: {body_size_limit: 1MB, compression: gzip, headers: {Accept-Encoding: "*;q=1"}}}
  b: {prober: tcp, tcp: {query_response: [{send: !!binary AP8=}, {expect: 'a(.)', labels: [{name: n}]}]}}
defaults: {http: {oauth2: {client_id: i, token_url: 'http://t'}, proxy_url: 'http://p:1'}}
targets: ['[::1]:80', {url: 'tls://a:1', slo: {latency: 1s}}]
dns: {servers: ['[::1]:53']}
kubernetes: {namespaces: [dev]}
