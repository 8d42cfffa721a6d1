//! Using an entity's page as a person would.

use forge_webapp::{BrowserSession, Failure, Planned};
use heck::ToKebabCase;
use serde_json::{Map, Value, json};

use crate::entity::{Entity, Kind, Screen, route};

struct Page<'a> {
    visit: &'a BrowserSession,
    entity: &'a Entity,
    key: String,
    route: String,
    /// For each relation, the id of a row to belong to.
    parents: Vec<Value>,
}

/// It leaves a row made from the first examples, for later slices to belong to.
pub async fn accept(
    visit: &BrowserSession,
    slice: &Planned<'_, Entity>,
    earlier: &[Planned<'_, Entity>],
) -> Result<(), Failure> {
    let mut page = Page {
        visit,
        entity: &slice.parts,
        key: slice.slice.id.to_kebab_case(),
        route: route(slice),
        parents: Vec::new(),
    };
    for parent in
        slice.parts.relations.iter().filter_map(|relation| earlier.iter().find(|other| other.slice.id == relation.to))
    {
        let (_, rows) = page.request("GET", &route(parent), Value::Null).await?;
        let rows: Vec<Value> = serde_json::from_str(&rows).unwrap_or_default();
        page.parents.push(rows.iter().map(|row| row["id"].clone()).max_by_key(Value::as_i64).unwrap_or_default());
    }
    page.reach().await?;
    visit.expect_a_clean_console().await?;
    page.refuse_invalid_input().await?;
    let row = page.create().await?;
    visit.screenshot(&slice.slice.id).await;
    if page.entity.screens.contains(&Screen::Edit) {
        page.update(&row).await?;
    }
    if page.entity.screens.contains(&Screen::Delete) {
        page.delete(&row).await?;
        page.create().await?;
    } else if page.entity.screens.contains(&Screen::Edit) {
        page.request("PUT", &format!("{}/{row}", page.route), page.body(0).into()).await?;
    }
    visit.expect_a_clean_console().await
}

fn typed(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), |text| text.trim().into())
}

impl Page<'_> {
    fn part(&self, name: &str) -> String {
        format!("[data-testid={}-{name}]", self.key)
    }

    fn row(&self, id: &str) -> String {
        format!("{}[data-id={}]", self.part("row"), json!(id))
    }

    async fn request(&self, method: &str, path: &str, data: Value) -> Result<(u16, String), Failure> {
        let mut request = json!({"method": method, "path": path});
        (!data.is_null()).then(|| request["data"] = data);
        self.visit.step("request", request, &format!("{method} {path}")).await
    }

    /// The fields of the form with their values, in the first or the second example.
    fn values(&self, example: usize) -> impl Iterator<Item = (&String, &Value)> {
        let own = self.entity.fields.iter().map(move |field| (&field.name, &field.examples[example]));
        own.chain(self.entity.relations.iter().map(|relation| &relation.name).zip(&self.parents))
    }

    fn body(&self, example: usize) -> Map<String, Value> {
        let key =
            |at: usize, name: &String| if at < self.entity.fields.len() { name.clone() } else { format!("{name}Id") };
        self.values(example).enumerate().map(|(at, (name, value))| (key(at, name), value.clone())).collect()
    }

    async fn reach(&self) -> Result<(), Failure> {
        self.visit.open(Some("/")).await?;
        let unreachable = |miss: Failure| Failure {
            code: "unreachable",
            message: format!("Its page cannot be reached from the navigation. {}", miss.message),
        };
        self.visit.click(&format!("[data-testid=nav-{}]", self.key)).await.map_err(unreachable)?;
        self.visit.wait(&self.part("list"), "attached").await.map_err(unreachable)
    }

    async fn reload(&self) -> Result<Vec<String>, Failure> {
        self.visit.open(None).await?;
        self.visit.wait(&self.part("list"), "attached").await?;
        Ok(self.visit.read(&self.part("row")).await?.into_iter().filter_map(|row| row.id).collect())
    }

    /// Gives what the page says against it, if anything.
    async fn submit(&self, values: Vec<(&String, String)>) -> Result<Option<String>, Failure> {
        for (name, value) in values {
            let selector = self.part(&format!("field-{name}"));
            self.visit
                .step::<()>(
                    "set",
                    json!({"selector": selector, "value": value}),
                    &format!("put `{value}` into {selector}"),
                )
                .await?;
        }
        self.visit.click(&self.part("submit")).await?;
        self.objection(&self.part("form")).await
    }

    /// Waits until `awaited` has gone or an error is shown.
    async fn objection(&self, awaited: &str) -> Result<Option<String>, Failure> {
        let stuck = |_| Failure {
            code: "no-response",
            message: format!("{awaited} did not go away, and no {} was shown.", self.part("error")),
        };
        self.visit
            .wait(&format!("{}, body:not(:has({awaited}))", self.part("error")), "attached")
            .await
            .map_err(stuck)?;
        let errors: Vec<String> =
            self.visit.read(&self.part("error")).await?.into_iter().map(|error| error.text).collect();
        Ok((!errors.is_empty()).then(|| errors.join(" ")))
    }

    async fn save(&self, example: usize, doing: &str) -> Result<(), Failure> {
        let refusal = self.submit(self.values(example).map(|(name, value)| (name, typed(value))).collect()).await?;
        Failure::unless(refusal.is_none(), "refused", || {
            format!(
                "{doing} {} is valid by the plan, but was refused: {}",
                json!(self.body(example)),
                refusal.unwrap_or_default()
            )
        })
    }

    /// The server must refuse by itself, whatever the form does.
    async fn refuse_invalid_input(&self) -> Result<(), Failure> {
        let of_fields = self
            .entity
            .fields
            .iter()
            .flat_map(|field| field.refusals().into_iter().map(|value| (field.name.clone(), value)));
        let cases: Vec<_> = of_fields
            .chain(self.entity.relations.iter().map(|relation| (format!("{}Id", relation.name), json!(i32::MAX))))
            .collect();
        for (name, value) in cases {
            let mut body = self.body(0);
            body[&name] = value.clone();
            let (status, _) = self.request("POST", &self.route, body.into()).await?;
            Failure::unless((400..500).contains(&status), "invalid-accepted", || {
                format!("POST {} with {name} = {value} must be refused with 4xx, but gave {status}.", self.route)
            })?;
        }
        let can_be_empty =
            |field: &&crate::entity::Field| !field.optional && !matches!(field.kind, Kind::Boolean | Kind::Choice);
        if let Some(field) = self.entity.fields.iter().find(can_be_empty) {
            self.visit.click(&self.part("create")).await?;
            let values = self
                .values(0)
                .map(|(name, value)| (name, if *name == field.name { String::new() } else { typed(value) }));
            let refusal = self.submit(values.collect()).await?;
            Failure::unless(refusal.is_some(), "invalid-accepted", || {
                format!("The form closed with `{}` empty, and showed no error.", field.name)
            })?;
            self.visit.screenshot(&format!("{}-refusal", self.key)).await;
            self.visit.click(&self.part("cancel")).await?;
            // Chromium logs each refused request.
            let complaint = self.visit.console_errors().await.into_iter().find(|line| !line.contains("status of 4"));
            Failure::unless(complaint.is_none(), "console", || {
                format!("The browser's console is not clean: {}", complaint.unwrap_or_default())
            })?;
        }
        Ok(())
    }

    /// Gives the new row's id.
    async fn create(&self) -> Result<String, Failure> {
        let before = self.reload().await?;
        self.visit.click(&self.part("create")).await?;
        self.save(0, "Creating").await?;
        let new = self.reload().await?.into_iter().find(|id| !before.contains(id));
        let id = new.ok_or(Failure {
            code: "not-persisted",
            message: "The form closed, but after a reload the list has no new row.".into(),
        })?;
        self.expect_stored(&id, 0).await.map(|()| id)
    }

    async fn expect_stored(&self, id: &str, example: usize) -> Result<(), Failure> {
        let shown: String = self.visit.read(&self.row(id)).await?.into_iter().map(|row| row.text).collect();
        for field in self.entity.fields.iter().filter(|field| field.kind == Kind::Text).take(1) {
            let wanted = typed(&field.examples[example]);
            Failure::unless(shown.to_lowercase().contains(&wanted.to_lowercase()), "not-persisted", || {
                format!("After a reload, the row does not show the saved {}, `{wanted}`.", field.name)
            })?;
        }
        if !self.entity.screens.contains(&Screen::Edit) {
            return Ok(());
        }
        self.visit.click(&format!("{} {}", self.row(id), self.part("row-edit"))).await?;
        for (name, wanted) in self.values(example) {
            let selector = self.part(&format!("field-{name}"));
            // A relation's choices arrive later.
            let is_relation = self.entity.relations.iter().any(|relation| relation.name == *name);
            self.visit
                .wait(
                    &if is_relation {
                        format!("{selector} option[value={}]", json!(typed(wanted)))
                    } else {
                        selector.clone()
                    },
                    "attached",
                )
                .await?;
            let found: String = self.visit.read(&selector).await?.into_iter().map(|field| field.value).collect();
            let is_same = found.eq_ignore_ascii_case(&typed(wanted))
                || wanted.as_f64().is_some_and(|number| found.parse() == Ok(number));
            Failure::unless(is_same, "not-persisted", || {
                format!("`{name}` was saved as {wanted}, but after a reload the form has `{found}`.")
            })?;
        }
        self.visit.click(&self.part("cancel")).await
    }

    async fn update(&self, id: &str) -> Result<(), Failure> {
        self.visit.click(&format!("{} {}", self.row(id), self.part("row-edit"))).await?;
        self.save(1, "Changing it to").await?;
        self.reload().await?;
        self.expect_stored(id, 1).await
    }

    async fn delete(&self, id: &str) -> Result<(), Failure> {
        self.visit.click(&format!("{} {}", self.row(id), self.part("row-delete"))).await?;
        self.visit.click(&self.part("confirm-delete")).await?;
        let refusal = self.objection(&self.row(id)).await?;
        Failure::unless(refusal.is_none(), "refused", || {
            format!("Deleting a row that nothing refers to was refused: {}", refusal.unwrap_or_default())
        })?;
        Failure::unless(!self.reload().await?.iter().any(|other| other == id), "not-persisted", || {
            "A deleted row is back after a reload.".into()
        })
    }
}
