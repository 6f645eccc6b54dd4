//! The bytes of attached files, in IndexedDB. What is under a key never changes, so drafts can share it.

use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{IdbDatabase, IdbObjectStore, IdbOpenDbRequest, IdbRequest, IdbTransactionMode};

use crate::browser::wait;

const DATABASE: &str = "threadlens";
const STORE: &str = "files";

pub async fn get(key: &str) -> Option<Vec<u8>> {
    let stored = transact(&|store| store.get(&key.into())).await.ok()?;
    Some(stored.dyn_ref::<Uint8Array>()?.to_vec())
}

pub async fn put(key: &str, bytes: &[u8]) -> Result<(), JsValue> {
    transact(&|store| store.put_with_key(&Uint8Array::from(bytes), &key.into())).await.map(drop)
}

pub async fn keys() -> Vec<String> {
    let keys = transact(&|store| store.get_all_keys()).await.map(Array::unchecked_from_js);
    keys.unwrap_or_default().iter().filter_map(|key| key.as_string()).collect()
}

pub async fn delete(key: &str) {
    drop(transact(&|store| store.delete(&key.into())).await);
}

/// The request's result, once its transaction is committed.
async fn transact(ask: &dyn Fn(&IdbObjectStore) -> Result<IdbRequest, JsValue>) -> Result<JsValue, JsValue> {
    let database = open().await?;
    let transaction = database.transaction_with_str_and_mode(STORE, IdbTransactionMode::Readwrite)?;
    let request = ask(&transaction.object_store(STORE)?)?;
    database.close();
    let ending = wait(&|wake| {
        transaction.set_oncomplete(Some(wake));
        transaction.set_onabort(Some(wake));
    })
    .await;
    if ending.unchecked_ref::<web_sys::Event>().type_() == "complete" {
        request.result()
    } else {
        Err(ending)
    }
}

async fn open() -> Result<IdbDatabase, JsValue> {
    let request = window().indexed_db()?.ok_or(JsValue::NULL)?.open(DATABASE)?;
    let create = Closure::once_into_js(|event: web_sys::Event| {
        let database = event_target::<IdbOpenDbRequest>(&event).result();
        drop(
            database.and_then(|database| database.unchecked_into::<IdbDatabase>().create_object_store(STORE)),
        );
    });
    request.set_onupgradeneeded(Some(create.unchecked_ref()));
    wait(&|wake| {
        request.set_onsuccess(Some(wake));
        request.set_onerror(Some(wake));
    })
    .await;
    request.result()?.dyn_into()
}
