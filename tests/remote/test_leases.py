"""What keeps an object, and what lets it go."""

import re
import subprocess
import time

from peers import LEASE, PATIENCE, PEER, PeersTest, Process, own_host, wait_until


class Tokens(PeersTest):
    def test_one_that_nobody_claims_lasts_a_lease(self) -> None:
        server = self.server()
        shared_at = time.monotonic()
        (token,) = server.share()
        wait_until(server.released)
        self.assertGreaterEqual(time.monotonic() - shared_at, LEASE)
        self.assertEqual((server.ask("released"), server.found(token)), (f"{token}:0", []))
        wait_until(lambda: server.ask("collect") + server.ask("living") == "0")

        (later,) = server.share()
        self.assertEqual(later[:8], token[:8], "it has the same slot")
        self.assertEqual(server.found(token, later), [later])

    def test_what_find_and_share_refuse(self) -> None:
        server = self.server(lease=PATIENCE, max_objects=2)
        first, second = server.share(2)
        self.assertEqual(server.ask("find", second, first), "1 0")
        self.assertEqual(server.ask("find_note", first), "null")
        near = first[:-1] + ("0" if first[-1] != "0" else "1")
        self.assertEqual(server.found(near, first[1:], first + "0", "f" * 40, "é" * 20), [])
        self.assertEqual(server.ask("share_again", first), first)
        self.assertIn("null pointer", server.ask("share_again", near))
        self.assertIn("max_objects of 2", server.ask("share", 1))
        self.assertIn("40 lower-case", self.client(server.address).ask("claim", "G" * 40))

    def test_threads_that_share_while_objects_move_and_expire(self) -> None:
        for flags in ["-XX:+UseG1GC", "-XX:+UseC4GC", "-XX:+UseSerialGC -XX:-UseStopSignal"]:
            server = self.server(lease=0.02, flags=flags)
            self.assertEqual(server.ask("churn"), "0")
            wait_until(lambda: server.ask("objects") == "0")


class Stubs(PeersTest):
    def test_an_idle_client_keeps_its_live_stubs_and_gives_up_its_dead_ones(self) -> None:
        server = self.server()
        collectors = ["Serial", "Parallel", "ConcMarkSweep", "G1", "Z", "C4"]
        clients = [self.client(server.address, flags=f"-XX:+Use{name}GC -XX:+DisableExplicitGC")
                   for name in collectors]
        kept, dropped = [], []
        for client in clients:
            first, second = server.share(2)
            client.claim(first, first, second)
            kept.append(first)
            dropped.append(second)
        time.sleep(1.5 * LEASE)
        self.assertEqual(server.released(), [])
        for client, first, second in zip(clients, kept, dropped):
            client.ask("drop", first, second)
        wait_until(lambda: len(server.released()) >= len(dropped))
        self.assertEqual(server.found(*kept, *dropped), kept)
        self.assertEqual({client.ask("losses") + client.ask("lost") for client in clients}, {""})
        self.assertEqual([client.ask("full_pauses") for client in clients[2:]], ["0"] * 4)

    def test_a_token_that_is_passed_on_and_dropped_at_once(self) -> None:
        server, giver, (token,) = self.pair()
        taker = self.client(server.address)
        time.sleep(1.5 * LEASE)
        giver.ask("drop", token)
        giver.ask("collect")
        time.sleep(0.5 * LEASE)
        taker.claim(token)
        wait_until(lambda: server.ask("clients") == "1")
        self.assertEqual((server.found(token), taker.ask("lost")), ([token], ""))

    def test_one_that_is_claimed_again_before_it_is_cleaned(self) -> None:
        server, client, (again, gone) = self.pair(2)
        client.ask("drop", again, gone)
        client.ask("collect")
        client.claim(again)
        wait_until(server.released)
        time.sleep(0.5 * LEASE)
        self.assertEqual(server.released(), [gone])

    def test_an_unknown_token_and_an_importer_that_ends(self) -> None:
        server, client, (token,) = self.pair()
        client.claim("0" * 40)
        self.assertEqual(client.ask("lost"), "0" * 40)
        client.ask("end")
        self.assertIn(token, client.ask("lost"))
        wait_until(lambda: server.released() == [token])


class Example(PeersTest):
    def test_cursors_that_nobody_closes(self) -> None:
        program, host = PEER.with_name("example_cursors"), own_host()
        server = Process(program, "serve", f"{host}:0", int(LEASE * 1000))
        self.addCleanup(server.finish)
        address = f"{host}:{server.greeting.split()[-1]}"
        printed = subprocess.check_output([program, "query", address], text=True, timeout=PATIENCE)
        self.assertRegex(printed, re.compile("7: 7 14 21 28 35 42 49 56\n.*: 40000 80000\n$", re.S))
        self.assertEqual({server.read() for _ in range(3)},
                         {f"closed a cursor at row {place}"
                          for place in ("8 of 14285", "8 of 100", "2 of 2")})
