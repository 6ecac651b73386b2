"""Processes that die, stop, pause and restart, and a network that mistreats their calls."""

import time

from peers import LEASE, PATIENCE, PeersTest, wait_until
from wire import Relay

LONG = 2 * LEASE


class Processes(PeersTest):
    def test_a_client_is_killed(self) -> None:
        server, client, (own, common) = self.pair(2)
        self.client(server.address).claim(common)
        client.kill()
        wait_until(lambda: server.ask("clients") == "1" and server.released())
        self.assertEqual(server.found(own, common), [common])

    def test_a_client_is_stopped_for_too_long(self) -> None:
        server, client, (own, common) = self.pair(2)
        other = self.client(server.address)
        other.claim(common)
        client.freeze()
        wait_until(server.released)
        client.thaw()
        wait_until(lambda: "expired" in client.ask("losses"))
        self.assertEqual(client.ask("lost"), own)
        other.kill()
        wait_until(lambda: server.ask("clients") == "1")
        self.assertEqual(server.found(own, common), [common])

    def test_the_server_is_stopped(self) -> None:
        server, client, tokens = self.pair()
        server.freeze()
        wait_until(lambda: client.ask("losses"))
        time.sleep(LEASE)
        server.thaw()
        time.sleep(1.5 * LEASE)
        self.assertEqual((server.found(*tokens), client.ask("losses")), (tokens, "unreachable"))

    def test_the_server_restarts(self) -> None:
        first, client, (old,) = self.pair()
        first.kill()
        second = self.server(first.address)
        (new,) = second.share()
        client.claim(new)
        wait_until(lambda: "restarted" in client.ask("losses"))
        self.assertEqual(client.ask("lost"), old)
        time.sleep(1.5 * LEASE)
        self.assertEqual(second.found(old, new), [new])

    def test_a_restart_is_reported_when_the_stubs_fill_their_batches(self) -> None:
        first, client, _ = self.pair(4096)
        first.kill()
        self.server(first.address)
        wait_until(lambda: "restarted" in client.ask("losses"))
        self.assertEqual(len(client.ask("lost").split()), 4096)

    def test_a_client_restarts_and_claims_again(self) -> None:
        server, client, (again, forgotten) = self.pair(2)
        successor = self.client(server.address)
        client.kill()
        successor.claim(again)
        wait_until(server.released)
        self.assertEqual(server.found(again, forgotten), [again])

    def test_a_long_pause_of_the_client(self) -> None:
        server, client, tokens = self.pair()
        client.ask("pause", int(LONG * 1000))
        self.assertEqual((server.found(*tokens), client.ask("losses")), (tokens, ""))

    def test_a_long_pause_of_the_server_even_if_no_call_gets_through(self) -> None:
        server, client, tokens = self.pair()
        client.freeze()
        server.ask("pause", int(LONG * 1000))
        client.thaw()
        time.sleep(1.5 * LEASE)
        self.assertEqual(server.found(*tokens), tokens)

    def test_the_service_attaches_no_thread_and_so_answers_during_a_pause(self) -> None:
        server = self.server(lease=PATIENCE)
        tokens = server.share(2)
        server.ask("hold")
        client = self.client(server.address)
        client.claim(*tokens)
        self.assertEqual(server.ask(), "")
        self.assertEqual((server.ask("clients"), client.ask("lost")), ("1", ""))


class Endings(PeersTest):
    def test_a_callback_may_use_the_exporter_while_that_is_destroyed(self) -> None:
        server = self.server(lease=0.02, late_callback=1)
        server.share()
        wait_until(lambda: server.ask("in_callback"))
        self.assertEqual(server.finish(), "0\n")

    def test_a_callback_may_use_the_importer_while_that_is_destroyed(self) -> None:
        server = self.server()
        server.kill()
        client = self.client(server.address, late_callback=1)
        client.ask("claim", "0" * 40)
        wait_until(lambda: client.ask("in_callback"))
        client.ask("end")
        self.assertEqual(client.ask("losses"), "unanswered")


class Network(PeersTest):
    def relay(self, address: str) -> Relay:
        relay = Relay(address)
        self.addCleanup(relay.stop)
        return relay

    def test_calls_are_dropped_delayed_and_repeated(self) -> None:
        server = self.server()
        relay = self.relay(server.address)
        relay.is_faulty = True
        client = self.client(relay.address)
        kept, dropped = [], []
        for _ in range(20):
            first, second = server.share(2)
            client.claim(first, second)
            client.ask("drop", second)
            kept.append(first)
            dropped.append(second)
            time.sleep(LEASE / 20)
        wait_until(lambda: len(server.released()) >= len(dropped))
        time.sleep(LEASE)  # for the last late copies
        self.assertEqual(server.found(*kept, *dropped), kept)
        self.assertEqual(client.ask("lost") + client.ask("losses"), "")
        self.assertLessEqual({*Relay.FAULTS, "refused"}, set(relay.faults))

    def test_the_link_is_cut_and_mended(self) -> None:
        server = self.server()
        relay = self.relay(server.address)
        client = self.client(relay.address)
        (token,) = server.share()
        client.claim(token)
        relay.is_cut = True
        cut_at, calls_before = time.monotonic(), len(relay.calls)
        wait_until(lambda: server.released() and client.ask("losses"))
        # The waits between retries grow to a sixteenth of a lease at least.
        self.assertLess(len(relay.calls) - calls_before,
                        10 + 16 * (time.monotonic() - cut_at) / LEASE)
        relay.is_cut = False
        wait_until(lambda: client.ask("losses") == "unreachable expired")
        self.assertEqual(client.ask("lost"), token)

    def test_only_changes_are_sent_and_in_batches(self) -> None:
        server = self.server(lease=2 * LEASE)
        relay = self.relay(server.address)
        client = self.client(relay.address)
        relay.is_cut = True
        tokens = server.share(5000)
        client.ask("claim", *tokens)
        relay.is_cut = False
        client.claim()
        sizes = [len(request.tokens) for _, request in relay.calls if request.tokens]
        self.assertEqual(sizes[0], 4096)
        self.assertLess(len(sizes), 50)
        relay.calls.clear()
        wait_until(lambda: len(relay.calls) >= 2)
        self.assertEqual({(method, len(request.tokens)) for method, request in relay.calls},
                         {("Dirty", 0)})
