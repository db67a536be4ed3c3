import { expect, test } from "@playwright/test";
import { readAddress, withoutFragmentField, withVolume } from "../../src/state/address";

const at = (rest: string) => new URL(`http://localhost/proxy/${rest}`);

test("every field of an address is read", () => {
  expect(readAddress(at("?volume=a%2Fb#view=%7B%22step%22%3A+2%7D&ui=none&token=a%2Bb%0A"))).toEqual({
    volume: "a/b",
    view: { step: 2 },
    viewUnreadable: false,
    showControls: false,
    token: "a+b",
  });
});

test("a view's volume wins over the query's, and its size gives way to the window's", () => {
  const address = readAddress(at('?volume=a#view={"volume":"b","size":[1,1],"step":2,"preset":null}'));
  expect(address.volume).toBe("b");
  expect(address.view).toEqual({ step: 2 });
});

test("a view that is not a JSON object is reported and left out", () => {
  for (const text of ["{", "[]", "%E0"]) {
    expect(readAddress(at(`#view=${text}`))).toMatchObject({ view: {}, viewUnreadable: true });
  }
});

test("removing the token leaves the rest as it was", () => {
  expect(withoutFragmentField(at("#token=x"), "token").href).toBe(at("").href);
  expect(withoutFragmentField(at("?volume=a#view=%7B%7D&token=x&ui=none"), "token").href).toBe(
    at("?volume=a#view=%7B%7D&ui=none").href,
  );
});

test("naming another volume drops the old one's view", () => {
  expect(withVolume(at("?volume=a#view=%7B%7D"), "b&c").href).toBe(at("?volume=b%26c").href);
});
